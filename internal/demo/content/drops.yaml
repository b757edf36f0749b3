# Prices are in minor units. A drop without one is free.

- seller: Zoë
  title: "Morning hills: a wallpaper set"
  description: |
    Four drawings from the first hour of the day, in sizes for a phone and a desk.

    They are **free**, and there are only fifty sets. This is a sample, so order one and see what happens.
  landscape: 15
  stock: 50
  delivery: "Thank you! In a real drop, the download link would be here."
  buyers: [juniper, marlowe, 小林, 老周]

- seller: Zoë
  title: "签名版画《晚山》 · Signed print"
  description: |
    A4，棉纸，逐张编号并签名，限量二十张。

    Twenty numbered and signed prints on A4 cotton paper. Ask for a reminder, and be here when the clock runs out.
  landscape: 16
  stock: 20
  price: 12800
  starts_in_hours: 6
  instructions: "This is a sample, so send no money. Press “I have paid”, then sign in as Zoë to mark the order paid."
  delivery: "Your print would now be rolled into a tube. 感谢支持！"
