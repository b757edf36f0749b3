# Prices are in minor units. A drop without one is free.

- seller: Zoë
  title: "Morning hills: a wallpaper set"
  description: |
    Four drawings from the first hour of the day, in sizes for a phone and a desk.

    They are **free**, and there are only fifty sets. This is a sample, so order one and see what happens.
  landscape: 15
  stock: 50
  file: morning-hills
  delivery: "Thank you! This sample's file holds one of the four."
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

- seller: Zoë
  title: "Drawing with five strokes: the course"
  description: |
    Pay once, and every lesson of the series is yours to keep, with no subscription.
  landscape: 22
  series: Five strokes
  stock: 30
  price: 4900
  starts_in_hours: -5
  instructions: "This is a sample, so send no money. Press “I have paid”, then sign in as Zoë to mark the order paid."

- seller: Zoë
  title: "Hills T-shirt · 群山 T 恤"
  description: |
    Heavy cotton, printed by hand in two colours. Choose a size, and it comes by post.

    重磅纯棉，双色手工丝网印。选好尺码，邮寄到家。
  landscape: 17
  gallery: [18, 19]
  variants: [{name: S, units: 2}, {name: M, units: 12}, {name: L, units: 8}]
  wave: {variant: S, units: 5}
  max_per_buyer: 3
  postage: [{places: [CN], amount: 800}, {places: [CN-XJ, CN-XZ], amount: 2000}, {places: ["*"], amount: 6000}]
  price: 8900
  starts_in_hours: -2
  endless: true
  instructions: "This is a sample, so send no money. Sign in as Zoë to mark the order paid and ship it."
  buyers: [juniper, demo, 阿禾, 小林]
  shipped: [demo]

- seller: Zoë
  title: "A sketchbook page, by draw · 抽一页速写"
  description: |
    Three pages from this spring's sketchbook. Enter any time before the end: being early gains nothing.
  landscape: 20
  mode: draw
  stock: 3
  starts_in_hours: -3
  delivery: "You were drawn. In a real drop, Zoë would write to you now."
  buyers: [marlowe, kofi, ines, 老周, 默默]

- seller: Zoë
  title: "Two seats in the studio · 画室体验"
  description: |
    An afternoon of printing, for two who were drawn. This draw has been made, so you can check it.
  landscape: 21
  mode: draw
  stock: 2
  starts_in_hours: -4
  ended: true
  delivery: "See you on Saturday. 周六见！"
  buyers: [demo, juniper, marlowe, kofi, ines, 小林, 阿禾]
