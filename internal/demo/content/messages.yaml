# Sample conversations, in the order in which they were written.

- { from: demo, to: Zoë, body: "My loaf came out like a doorstop. A tasty doorstop." }
- { from: Zoë, to: demo, body: "That is stage one, and everybody goes through it. Give it another hour before the fridge." }
- { from: demo, to: Zoë, body: "Will do. Thank you!" }
- { from: 小林, to: demo, body: "下个月想再去一次山里，你来吗？" }
- { from: demo, to: 小林, body: "想去！不过我只有一个睡袋。" }
- { from: 小林, to: demo, body: "照着这个带，帐篷我有。", shares: "周末露营装备清单：第十二次之后留下的东西" }
- { from: juniper, to: demo, body: "Welcome! Sign in as juniper in a private window, with the same password, and write back. It arrives here at once." }
