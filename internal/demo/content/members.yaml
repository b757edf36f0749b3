# Sample members. They are fictional, as is everything they say in posts/.

- username: demo
  display_name: Demo Visitor
  seller: true
  bio: "This is the account to look around with. Like things, follow people, write a post. 随便试，不会弄坏的。"
  follows: [juniper, 小林, Zoë, ines, 老周]

- username: juniper
  display_name: Juniper Porchlight
  bio: "Keeps the kettle on. Runs the repair table and says hello to newcomers."
  follows: [demo, 小林, Zoë, ines, marlowe, kofi, 老周, 阿禾, 默默]

- username: Zoë
  display_name: Zoë Crumb
  seller: true
  bio: "Draws in the morning, bakes in between. There is flour in all my sketchbooks."
  links: [https://example.com/crumb/sketchbook]
  follows: [demo, juniper, 小林, marlowe, kofi, 老周]

- username: ines
  display_name: Inês Nilcheck
  bio: "Writes Go for a parcel company that does not exist. Runs, slowly."
  links: [https://example.com/ines, https://code.example.com/nilcheck]
  follows: [kofi, 默默, Zoë, juniper]

- username: marlowe
  display_name: Marlowe Sidings
  bio: "Walks, waits for trains, writes it down. Happiest at a request stop."
  follows: [阿禾, Zoë, 小林, juniper]

- username: kofi
  display_name: Kofi Greenbuild
  bio: "Looks after build pipelines, one small server and one seven-year-old."
  follows: [ines, 默默, 小林, Zoë, 老周]

- username: 小林
  display_name: 小林在路上
  bio: "工作日拍路口，周末拍山。帐篷比房间收拾得整齐。"
  follows: [Zoë, 阿禾, 默默, 老周, marlowe, kofi]

- username: 老周
  display_name: 老周修修补补
  bio: "退休钳工。做饭，修东西，打字慢。"
  follows: [阿禾, 小林, 默默, juniper]

- username: 阿禾
  display_name: 阿禾的阳台
  bio: "白天校对别人的字，晚上写自己的。名下有三平米农田。"
  follows: [demo, marlowe, 老周, 小林, juniper]

- username: 默默
  display_name: 默默写代码
  bio: "后端程序员，写 Go。踩过的坑都立了牌子。"
  links: [https://blog.example.com/momo, https://code.example.com/momo]
  follows: [ines, kofi, 老周, 小林, 阿禾]
