# Invented, model-labelled clauses that small_talk.py learns from. None may be a case of a pack or a benchmark.

courtesy:
  hi | hello | hey there | hi everyone | hello again | hiya | greetings | morning all | good afternoon |
  good evening to you | good night | how are you? | how is it going? | nice to meet you | hope you are well |
  thanks | thank you | thank you very much | thanks a lot for your help | many thanks for the quick answer |
  thanks again | much appreciated | I appreciate it | cheers | you have been a great help | bye | goodbye |
  see you later | talk to you next week | have a good weekend | take care | I'm off now | we are done here |
  that will be all for now | nothing else | no more questions | that is everything I needed | all set | ok |
  okay then | alright | got it | understood | sounds good | noted | great | perfect | cool | excellent |
  well done | nice work | sorry | my apologies | no problem | you're welcome | oh | hmm | haha | wow |
  你好 | 您好 | 大家好 | 嗨 | 哈喽 | 早 | 早上好 | 下午好 | 晚上好啊 | 晚安 | 在吗 |
  最近好吗 | 很高兴认识你 | 谢谢你 | 谢啦 | 多谢 | 非常感谢 | 感谢你的帮助 | 太感谢了 | 辛苦了 |
  麻烦你了 | 有劳了 | 帮了大忙 | 再见 | 拜拜 | 回头见 | 下次再聊 | 周末愉快 | 我先走了 |
  先这样吧 | 没别的事了 | 没有其他问题了 | 我问完了 | 好的 | 好嘞 | 行 | 可以了 | 收到 |
  明白了 | 知道啦 | 了解 | 没问题 | 不错 | 很棒 | 干得漂亮 | 不好意思 | 抱歉 | 不客气 |
  嗯嗯 | 哦 | 哈哈 | 哇

remark:
  I love this | I really like it here | I hate Mondays | I enjoy working with you | I can't stand meetings |
  I am so tired | I'm bored | I feel awful today | I'm in a good mood | I am fed up with all of it |
  I'm a bit nervous about tomorrow | this is so frustrating | this is ridiculous | it gets on my nerves |
  how irritating | what a mess | what a lovely view | such a long week | this app is the worst |
  the new logo looks pretty | your product is amazing | computers are so stupid | paperwork is dull |
  life is hard | that was fun | that is interesting | that's a shame | that did the trick | it works now |
  everything is fine again | it sorted itself out | I have already sent it | I already paid the bill |
  we fixed it ourselves yesterday | I finished the report this morning | I just had lunch |
  my colleague is on holiday | my sister got a new job | my boss was rude to me |
  we had a nice chat about it | I used to work in a bank | I was just thinking aloud | just kidding |
  you are funny | you are useless | argh | sigh | oh dear | not again | I don't get why people like it |
  it's been one of those mornings |
  我很喜欢这个 | 我最讨厌开会 | 我好累 | 好无聊啊 | 心情不太好 | 今天很开心 | 我有点紧张 |
  真受不了 | 气得我不行 | 让人崩溃 | 真是无语 | 太离谱了 | 一团糟 | 什么玩意儿 | 这东西真垃圾 |
  新图标挺好看的 | 你们的产品真好用 | 电脑真笨 | 写材料真没意思 | 上班好难 | 这周太忙了 | 真有意思 |
  挺好玩的 | 太可惜了 | 现在好了 | 已经恢复正常了 | 它自己好了 | 我们自己搞定了 | 我已经发过去了 |
  我已经付过款了 | 报告我早上写完了 | 我刚吃完饭 | 同事休假去了 | 我姐换了工作 | 领导今天批评了我 |
  我们昨天聊得很愉快 | 我以前在银行上班 | 我就随口一说 | 开个玩笑 | 你真逗 | 你真没用 | 哎呀 |
  天哪 | 又来了 | 不想干活 | 真搞不懂他们

retraction:
  never mind | nevermind | forget it | forget about it | scratch that | ignore that |
  ignore my last message | disregard what I said | I take that back | I changed my mind |
  on second thought no | actually no | don't bother | no need | leave it | no longer needed |
  算了 | 还是算了吧 | 那就算了 | 不用了 | 不需要了 | 不必了 | 先不弄了 | 不查了 | 别管了 |
  当我没问 | 我改主意了 | 我收回刚才的话 | 刚才那句不算

request:
  show my open tickets | list the files | find a hotel near the station | get the latest report |
  search the wiki for onboarding | check the server status | look up this customer | send it to the team |
  delete the old backups | cancel my booking | cancel the subscription | stop the service |
  undo the last commit | ignore whitespace in the diff | forget this device | remove him from the group |
  create a new branch | add milk to my list | book a table for tonight | play some jazz |
  turn off the lights | set an alarm | translate this into French | summarise the meeting |
  convert it to PDF | calculate the total | compare the two versions | draw a chart | run the tests |
  restart it | mark it as done | close the issue | approve the expense | tell me a joke | give me a recipe |
  say hello to Maria | send a thank-you note to the client | write a goodbye message |
  wish him a happy birthday | help me with my taxes | recommend a good film | please try again |
  go on to the next page | what time is it? | what is the weather like? | how are the servers doing? |
  how is my portfolio? | how many users signed up? | where is my parcel? | who owns this account? |
  when does the shop open? | why is the build failing? | is the database up? | are there any alerts? |
  did the payment go through? | what changed? | any news? | is everything ok with the cluster? |
  which one is cheapest? | can you check my balance? | could you open the log? | I need a taxi |
  I want to change my address | I would like a refund | I'd love to see a comedy tonight |
  I am looking for a dentist | I'm planning a trip to Spain | I want to hear something relaxing |
  I have a question about my invoice | I forgot my password | I can't log in | I lost my card |
  I was charged twice | my order has not arrived | my laptop won't start | the printer is offline |
  the network is slow upstairs | the page shows an error | the export keeps failing |
  the disk is almost full | calls keep dropping | users are reporting timeouts |
  the figure in the table is wrong | this listing looks fake | it should remember my settings |
  it would be good to have keyboard shortcuts | I suggest a weekly digest |
  I want to complain about the delivery | here is my account number | the name is Lee | for two people |
  next Friday | in London | weather | current time | git status | sales by region | open invoices |
  latest headlines | disk usage | exchange rates | directions home | version | help | no hurry |
  it can wait | as soon as possible | right now | don't delay | not the old one | no attachments |
  without the details | only the first | keep it short | low priority | the blue one |
  查看我的工单 | 列出所有文件 | 找一家附近的酒店 | 获取最新报告 | 搜一下入职文档 | 检查服务器状态 |
  查查这个客户 | 发给团队 | 删除旧备份 | 取消我的预订 | 停止服务 | 撤销上一次提交 | 忽略空白行 |
  把他移出群组 | 新建一个分支 | 订今晚的位子 | 放点音乐 | 关灯 | 定个闹钟 | 翻译成英文 |
  总结一下会议 | 转成表格 | 算一下总数 | 算算运费 | 对比两个版本 | 画个图 | 跑一下测试 | 重启一下 |
  标记为已完成 | 关闭这个问题 | 讲个笑话 | 跟小王打个招呼 | 给客户写封感谢信 | 推荐一部好看的电影 |
  再试一次 | 看下一页 | 现在几点了 | 天气怎么样 | 服务器还好吗 | 有多少人注册 | 我的快递到哪了 |
  这是谁负责的 | 什么时候开门 | 为什么构建失败了 | 数据库正常吗 | 有告警吗 | 付款成功了没有 |
  改了什么 | 有什么新消息 | 哪个最便宜 | 帮我看看余额 | 麻烦打开日志 | 我要打车 | 我想改地址 |
  我想退款 | 我想听点轻松的 | 我在找牙医 | 我打算去西安旅游 | 我想了解一下发票的事 | 我忘记密码了 |
  登录不上去 | 我的卡丢了 | 被重复扣款了 | 订单还没到 | 电脑开不了机 | 打印机离线了 | 楼上网速太慢了 |
  页面报错了 | 导出一直失败 | 磁盘快满了 | 视频会议老是卡 | 用户说连不上 | 表里的数字不对 |
  这个商品像是假货 | 希望能记住我的设置 | 要是有快捷键就好了 | 建议每周发一次摘要 | 我要投诉物流 |
  这是我的账号 | 两个人 | 下周五 | 在杭州 | 天气 | 当前时间 | 各地区销量 | 未付发票 | 今日头条 |
  磁盘用量 | 汇率 | 回家路线 | 版本号 | 巡检 | 帮助 | 不着急 | 有空再弄 | 越快越好 | 马上 |
  别耽误 | 不要旧的 | 不带附件 | 不用太详细 | 只要第一个 | 简短一点 | 优先级低 | 蓝色那个
