"""Words that say little of what a text is about. Empty ones say nothing; common ones fit almost any task."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


EMPTY = _words("""
    about above actually after again against ago all almost along already also although always am an and another any
    anything are aren around as at away back be because been before being below between both but by can cannot could
    couldn did didn do does doesn doing don done down during each either else enough even ever every everything few
    first for from further get gets getting give go goes going gone good got great had has hasn have haven having he
    hello her here hey hi him his how however if in inside instead into is isn it its itself just keep keeps know last
    least less let lets like ll look looks lot made make makes making many may maybe me might more most much must my
    need needed needs neither never next no nor not nothing now of off often ok okay on once one only onto or other
    others otherwise our out over own per please put quite rather re really right said same say says see seem seems she
    should shouldn since so some someone something sometimes soon still such sure take takes tell than thank thanks that
    the their them then there these they thing things think this those though three through to today together too try
    twice two under unless until up upon us use used uses using ve very via want wants was wasn way we well were what
    whatever when whenever where whether which while who whole whose why will with within without won would yeah yes yet
    you your
""")
COMMON = _words("""
    able access account action add agent allow answer api app apply approach ask available avoid bad base begin best
    better big bit block body branch break bring broken bug build call care case cause change check class clean clear
    cli click client close code com come command comment complete config configuration confirm connect contain content
    context continue copy correct count create current data date day default delete describe description detail dev
    different directory display doc document drop early easy edit empty enable end ensure entry env error example exist
    expect explain fail failure false fast feature field file final find fine finish fix folder follow form format found
    full function generate git github handle happen hard help high hold home hour http https id idea implement
    implementation important improve include info information input install issue item job js json key kind large late
    later latest leave left level limit line link list load local log long low main manual match md mean merge message
    method minute miss mode model move name new note number object old open option order output package page part pass
    path people pick place plan platform point possible pr prefer pretty previous print problem process project prompt
    provide pull py question quick read ready real reason remove replace repo report request require response rest
    result return review rule run running save script search second section send server service session set setting
    setup share short show side simple single size skip slow small source src start state status step stop string
    support switch system table task temp template test text time tmp tool top true ts turn txt type ui understand
    update url user valid value verify version view wait week work workflow working write wrong
""")
EMPTY_CHINESE = _words("""
    的 了 吗 呢 吧 啊 呀 嘛 是 在 和 与 或 把 被 给 我 你 他 她 它 们 这 那 哪 就 都 也 还 又 再 很 太
    不 没 别 请 帮 让 要 先 个 些 一下 一个 一些 一点 一直 一定 一样 一起 一次 什么 怎么 怎样 如何 为什么 多少
    可以 可能 能够 应该 需要 必须 如果 因为 所以 但是 然后 而且 并且 或者 以及 已经 现在 目前 之前 之后 以前 以后
    时候 里面 上面 下面 没有 所有 每次 只有 只能 只要 其他 自己 直接 看看 知道 觉得 继续 进行 使用 通过 关于 对于
    是否 否则 不能 不会 记得 谢谢 今天 刚才 还有 这样 这里 有没有
""")
COMMON_CHINESE = _words("""
    问题 文件 代码 修改 修复 添加 增加 删除 创建 生成 更新 运行 执行 检查 查看 确认 测试 错误 报错 失败 成功 完成
    开始 结束 功能 实现 项目 内容 数据 信息 用户 系统 服务 配置 设置 命令 脚本 工具 方法 方式 方案 结果 时间 显示
    页面 列表 目录 路径 输出 输入 返回 调用 请求 处理 支持 默认 当前 任务 分析 优化 文档 版本 状态 正常 保存 读取
    打开 关闭 启动 安装 情况 相关 部分 模式 改成 接口 参数 字段 记录 说明 本地 工作 查询 重新 解决 自动 发现 出现
""")
# Each holds a shorter word that means something else.
WHOLE_CHINESE = _words("客户端 格式化 服务器 数据库 序列化 控制台 浏览器 编辑器 工作流 命令行 文件夹 用户名 数据集")
