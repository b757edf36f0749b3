# What sample creators sell by the month, and to whom. Prices are in minor units of CNY.

- creator: Zoë
  tier: Studio friend
  description: "A drawing lesson each month, and my thanks in ink."
  price: 1800
  instructions: "This is a sample, so send no money. Press “I have paid”, then sign in as Zoë to confirm it."
  payers: [marlowe, 小林, juniper]
  subscribers: 24

- creator: demo
  tier: Kettle club
  description: "Every small thing, including the ones from the notebook."
  price: 1200
  instructions: "This is a sample, so send no money. Press “I have paid”, then sign in as demo to confirm it."
  payers: [juniper, kofi, 老周, 阿禾, ines]
  subscribers: 60
  links:
    - { title: Lentils for beginners, url: "https://example.com/lentils", clicks: 37 }
    - { title: The notebook that I use, url: "https://example.com/notebook", clicks: 12 }
