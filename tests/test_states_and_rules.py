"""The sentences are model-written and model-labelled."""

import pytest

from scorecard.improve.lessons.model import Lesson
from scorecard.improve.lessons.states import state_in

FAULTS = """\
NetBox is down
The staging build is broken
NetBox: connection refused
We are being rate-limited by GitHub
The disk on web3 is full
Can't reach the VPN gateway
Jenkins keeps returning 502
The search API has been failing since 9:00
The queue is very slow right now
Redis crashed
The TLS certificate has expired
The exporter isn't working
db4 is down, so use the wiki
Use the mirror because PyPI is unreachable
NetBox is down until 5pm
Grafana hasn't recovered yet
The cluster is being upgraded
LDAP down again
The backup job ran out of space
NetBox was up this morning but is down again
Mail is down. If it stays so, call the owner
NetBox 宕了
NetBox 是坏的
数据库连不上
磁盘满了
GitHub 接口被限流了
邮件服务今天很慢
網關當機了
資料庫連線逾時
Jenkins 正在升级
控制台打不开
NetBox 挂了，先用 wiki
证书已过期
缓存还没恢复正常
升级后 NetBox 起不来了
VPN 暂时用不了
The payments sandbox is offline
Our Slack token got revoked this morning
S3 uploads are timing out
CI is red on main
The proxy isn't accepting connections
Postgres won't start on staging
I can't log in to the admin console
The printer on floor 2 is out of paper
Elasticsearch is unhealthy, skip indexing for now
The docs site returns 500 at the moment
We hit the OpenAI rate limit
/var has filled up
The nightly sync failed with exit code 3
DNS is flaky today
Kafka's down
The registry has gone away
GitLab is having an outage
The license server stopped responding
Build server is still broken after the reboot
No space left on the runner
Jira 又崩了
打印机卡纸了
API 额度用完了
测试环境访问不了
訊息佇列塞住了
伺服器沒有回應
CI 一直在报错
内网 DNS 出问题了
镜像仓库维护中，晚点再推
調用支付接口超時了
硬碟空間不足
主库目前负载很高
NetBox 故障
NetBox 离线
NetBox 服务异常
NetBox 返回 503
NetBox 没反应
NetBox 现在很慢
NetBox 是挂的
NetBox 调用超时
NetBox 故障，暂时用 wiki
NetBox returns 503
NetBox has an outage
Vault is sealed
I can't access NetBox
NetBox is inaccessible
Every NetBox call is failing
NetBox timed out when I called it
NetBox is down, use the wiki
Log server is down
Switch sw1 is down
Alert manager is down
订单服务 502 了
The report service is down
"""
RECOVERIES = """\
NetBox works again
The mail server is back
Redis has recovered
The build is fixed
The API is no longer rate-limited
NetBox was down but it works now
The VPN is up again
NetBox 又能用了
数据库已恢复
網關修好了
VPN 现在可以连了
邮件服务恢复正常
NetBox 刚才挂了，现在好了
Postgres is reachable again
The outage is over
CI is green again
S3 came back
DNS has been fixed
Uploads are going through again
The proxy is OK now
Jira 恢复了
测试环境可以访问了
伺服器已經恢復連線
限流解除了
打印机又正常了
CI 不再报错了
NetBox 没问题了
NetBox 不报错了
"""
RULES = """\
If the connection is refused, start the tunnel first
Requests over 10 MB time out
Page the device list by 50
Retry twice when the API is down
NetBox is down every Sunday for backups
Connection refused means that the tunnel is closed
Restart any worker that is stuck
Never assume the server is down
Timed-out jobs are retried by the scheduler
Uploads over 10 MB are refused
The wiki is unreachable without the VPN
Make sure the disk is not full before a backup
Wait until NetBox works again before syncing
The full list timed out, so always page by 50
The API now pages by 100
Use today's date in the file name
The scheduler may be unavailable after a deploy
Remove broken links from the report
The job is broken into three stages
Mail goes out at noon
On permission denied, ask the owner for a token
Dates in the export are in UTC
调用超时后要先退避 30 秒再重试
调用 NetBox 超时后要先退避 30 秒再重试
如果连不上，先开隧道
连不上就先开 VPN
磁盘满了的话，先清理日志
超过 10 MB 的请求会超时
連線逾時時要重試三次
改卡面之前先做备份
超时时间设为 30 秒
NetBox 每周日不可用
不要把超时当成失败
挂了的节点要先摘除
NetBox 超时了，以后都按 50 条分页
等数据库恢复正常再同步
服務掛了，就切到備援
接口按 50 条分页
When the registry is unavailable, pull from the cache
A 429 means you are rate-limited; wait for Retry-After
Staging is offline at night
Check that Postgres is running before the migration
Don't page anyone for a single failed probe
The importer crashes on empty files
Long queries get killed after 60 seconds
Should the lock be stuck, delete it by hand
Tokens are expired after an hour of idleness
Fall back to the replica whenever the primary is down
The health endpoint says OK even if the disk is full
Invoices need a purchase order number
Log "connection refused" at warning level
The first request after a deploy is usually slow
Escalate unreachable hosts to the network team
Customers prefer short answers
Sorting is case-sensitive in this API
The best fix is restarting the agent
Once the service is back, replay the queue
Never retry a payment that timed out
遇到限流就等一分钟
主库宕机时切到从库
发版前确认 CI 没有挂
證書過期前三十天要續期
空文件会让导入脚本崩溃
每次重启后缓存都会失效
客户愤怒时先道歉
若無法連線，請改用備援線路
服务恢复后记得重放队列
报表里的金额不含税
写完了再提交
连接被拒绝一般是隧道没开
测试失败了不要直接重跑
凌晨两点到三点数据库不可用
給不可達的主機打上標籤
用户说“好了”不代表验收通过
重启一下就好了
接口改成按 100 条分页了
调用超时，先退避 30 秒再重试
超时重试三次
给所有请求加上超时
正在运行的任务不能重启
部署前先备份，别忘了
我们不用 npm 了
我们目前用 pnpm
权限不足，找管理员开通
脚本里统一捕获异常
这个应用支持离线
Back off 30 s on connection refused
Retry timed out calls twice
Connection refused: retry after 30 seconds
The API is rate limited to 100 requests per minute
Fix permission denied with chmod 600
We are using pnpm, not npm
We aren't using Jenkins
We currently use pnpm
Prices are excluding tax
Write decisions down
Interns can't access production
The app works offline
A full scan is very slow
大表查询很慢
连接超时设 5 秒
优先处理线上故障
网络断了也不要重复下单
The search returns 500 rows
"""


def kind_of(text):
    state = state_in(text)
    return "rule" if not state else "recovery" if state.is_recovery else "fault"


@pytest.mark.parametrize(
    ("kind", "texts"), [("fault", FAULTS), ("recovery", RECOVERIES), ("rule", RULES)], ids=["fault", "recovery", "rule"]
)
def test_a_state_is_told_from_a_rule(kind, texts):
    assert {text: kind_of(text) for text in texts.splitlines() if kind_of(text) != kind} == {}


@pytest.mark.parametrize(
    ("earlier", "later", "retires"),
    [
        ("NetBox 是坏的", "NetBox 又能用了", True),
        ("NetBox is down", "NetBox 又能用了", True),
        ("連不上網關", "网关已经恢复", True),
        ("NetBox: connection refused", "NetBox is back", True),
        ("Cannot reach db1", "db1 was down, but it works again", True),
        ("NetBox works again", "NetBox 宕了", True),
        ("db4 is down, so use the wiki", "The wiki works again", False),
        ("NetBox 宕了", "NetBox 服务又能用了", True),
        ("NetBox 宕了", "NetBox 没问题了", True),
        ("NetBox is down", "The NetBox API works again", True),
        ("The db1 server is down", "The db2 server works again", False),
        ("The NetBox database is down", "The NetBox API works again", False),
        ("NetBox is down", "The API works again", False),
        ("db1 is down", "db10 works again", False),
        ("邮件服务挂了", "支付服务恢复了", False),
        ("If NetBox is down, use the wiki", "NetBox works again", False),
        ("NetBox is down", "Sync once NetBox works again", False),
    ],
)
def test_later_news_retires_only_a_state_of_the_same_thing(earlier, later, retires):
    old, new = (Lesson("id", "a", text, 0, 0, 0) for text in (earlier, later))
    assert new.overtakes(old) == retires
