import { cases } from './said.ts';

// A second set, model-written and model-labelled, in looser words than the first.

export const MORE_WORDS = {
  approve: cases`
    Yeah go on then ¦ Well, go ahead then ¦ Go ahead guys ¦ I have no concerns about this ¦ Approval from my side ¦ Good to go for me ¦ 没问题，上 ¦ 可以上生产 ¦ 同意按此方案执行
    Yes, approved. Go ahead whenever you're ready. ¦ Fine with me, push it out. ¦ OK from me ¦ Approved on my end, thank you! ¦ Yes, let's go. ¦ Go ahead, thanks for checking with me.
    I've looked at the changes and I'm happy. Approved. ¦ That all looks right to me. Please deploy. ¦ Sure thing, ship it ¦ You're good to go. ¦ Yes, I approve the deployment of v1.8.3.
    Approved, go ahead and release it. ¦ No reason to hold this up. Approved. ¦ Can't see any issues, go ahead. ¦ Why not, go ahead ¦ Yes, that works. ¦ Please go ahead with this one.
    Approved!!! ¦ yes go ¦ ok go ahead pls ¦ Approve, checks are green ¦ I'm good with it. ¦ This is fine to ship. ¦ Go ahead - approved by me. ¦ Happy for this to go ahead.
    Approved without reservation. ¦ Thanks team, looks good. Approving. ¦ Morning! Approved. ¦ Yes, proceed as described. ¦ It's approved, thank you for waiting. ¦ OK, do it. Thx
    Confirming my approval. ¦ Approved for release ¦ I authorize this deployment. ¦ Nothing blocking from my side, ship it. ¦ All fine here, go ahead. ¦ Yes. The migration looks safe.
    Looks good 👍 ¦ 👍 approved ¦ Approved :) ¦ Please deploy it to production. ¦ Great, thanks. Go ahead. ¦ Answer: approve ¦ I'm fine with that. Thanks for the detailed notes.
    可以发 ¦ 同意，发吧。 ¦ 好，上线吧 ¦ 批准上线，谢谢各位 ¦ 没有问题，同意发布 ¦ 可以，没意见 ¦ 同意该申请 ¦ 确认无误，请发布 ¦ 我批准了 ¦ 行 ¦ OK的，发吧 ¦ 已审批，请继续
    同意！辛苦啦 ¦ 可以部署到生产 ¦ 看了一下，没问题 ¦ 同意，请按流程操作。 ¦ 准予发布 ¦ 好的，同意 ¦ 没问题，按计划发布即可 ¦ 可以，开始吧 ¦ 同意部署，感謝 ¦ 好，就这样发 ¦ 审核通过，可以上线了
  `,
  reject: cases`
    No, I don't want this going out. ¦ Rejecting: the rollback plan is missing. ¦ Please hold this release. ¦ Not this week. ¦ Nope, too risky before the holidays.
    Don't release it yet. ¦ I'm going to say no on this one. ¦ We should not deploy this. ¦ Do NOT ship ¦ No!!! ¦ Cancel it please, wrong version. ¦ I don't approve of this change.
    Thanks, but no. ¦ This is rejected. Please fix the tests and resubmit. ¦ Reject - we need a backup first ¦ No. Once the tests are fixed, ask again. ¦ Not OK with this.
    I can't sign off on this. ¦ Do not deploy to production. ¦ Approval denied. ¦ No, the tests look good but the timing is bad. ¦ Please stop, this is the wrong build ¦ Negative, do not proceed
    不批 ¦ 不同意，等压测完再申请 ¦ 这次先不上了 ¦ 拒绝发布，有严重 bug ¦ 请不要发布这个版本 ¦ 不能通过 ¦ 驳回申请 ¦ 停止发布！ ¦ 我不同意上线 ¦ 暂时不要部署 ¦ 不行，风险太大了 ¦ 不予批准
  `,
  unclear: cases`
    Release team ¦ Go ahead and approve it ¦ The build is ok ¦ 请进行审批 ¦ 请继续审批 ¦ 继续申请
    Run it by me ¦ Please send this to me ¦ Approve this for me ¦ Do it with me ¦ Push it to us ¦ Please send it ¦ Go on ¦ Approved by Sam ¦ Do you approve ¦ Kindly authorize
    No approval needed ¦ Don't worry ¦ I cannot reject this ¦ Let me know when done ¦ Push back ¦ Take it down ¦ 请安排会议 ¦ 我批一下 ¦ 我批不了，找王总 ¦ 完成后通知我 ¦ 从灰度开始
    Approved for Thursday ¦ Go ahead on the read replicas ¦ Yes - the old version though ¦ OK by me if it's OK by Sam ¦ Looks good, will approve after standup ¦ Sure, in an hour
    Fine. Whatever Sam says. ¦ I can approve this ¦ Can approve ¦ We can proceed to review ¦ Approve or reject ¦ Approve Reject ¦ Reply "approve" or "reject". ¦ To approve, reply yes
    OK I see ¦ Yes, received ¦ Yes, got it, thanks ¦ Confirmed received ¦ Good to know ¦ Okay, so ¦ Yes and ¦ The plan is fine ¦ The migration looks good ¦ Staging looks good ¦ v1.8.3 is fine in staging
    I need more time ¦ Don't wait for me ¦ No need to ask me ¦ Not my call ¦ I can't approve or reject this, ask Sam. ¦ I can't open the link ¦ No access to the dashboard, sorry ¦ Stop sending me these
    Do not reject ¦ Never mind ¦ Deploy? ¦ Release notes ¦ Production ¦ v1.8.3 ¦ Deploy backend v1.8.3 to production ¦ Approved v1.8.3 yesterday ¦ Approved: no ¦ Approved = false ¦ Unapproved ¦ OK. Not.
    同意一半 ¦ 可以考虑 ¦ 基本同意 ¦ 好像可以 ¦ 可以先不发吗 ¦ 同意他的看法 ¦ 我没权限批准 ¦ 已转给王总 ¦ 是的，收到了 ¦ 确认收到 ¦ 发布 ¦ 请确认 ¦ 请处理 ¦ 同意，注意观察监控再全量 ¦ 行不行 ¦ 好的 稍等 ¦ 发了
  `,
};

export const MORE_LETTERS = {
  approve: cases`
    Approved⏎⏎Save a tree. Don't print this e-mail unless it's really necessary. ¦ Approved⏎⏎Information Classification: General ¦ 同意⏎⏎请考虑环保，如非必要请勿打印此邮件。
    Approved⏎⏎Dana Reyes⏎Timezone: CET (UTC+1)⏎Upcoming PTO: Jan 18-22⏎Visit us at www.example.com ¦ Approved⏎⏎Sent with Tuta; enjoy secure & ad-free emails:
    Approved⏎⏎Ce message et ses pièces jointes sont confidentiels. Si vous l'avez reçu par erreur, merci de le détruire.
    Approved.⏎⏎Regards⏎Dana Reyes⏎Senior site reliability engineer⏎Example Corp ¦ Yes⏎⏎Dana Reyes, PMP⏎Release Manager – Payments⏎T +44 (0)20 7946 0958  |  E dana@example.com<mailto:dana@example.com>
    Approved⏎⏎Thanks and regards,⏎Dana R.⏎Ext. 4021 ¦ Go ahead⏎⏎Dana Reyes⏎Change Advisory Board Chair
    Approved⏎⏎Dana Reyes⏎Engineering Manager⏎Book time with me: https://cal.example.com/dana ¦ ok⏎⏎Sent from Outlook for Mac ¦ Yes⏎⏎Sent from Mail<https://go.example.com/x> for Windows
    Approved⏎⏎Example GmbH, Musterstraße 1, 10115 Berlin ¦ Approved⏎⏎Sent from my phone ¦ Yes⏎⏎Sent via mobile - apologies for typos ¦ Approved⏎⏎Dana Reyes⏎Example Corp⏎Follow us on LinkedIn | Twitter
    Approved⏎⏎This mail is private and may hold legally protected material. If it reached you by accident, tell us and remove it. Nothing here is an offer or an acceptance unless we say so in writing.
    Approved⏎⏎NOTICE: The contents of this transmission belong to Example Corp. Do not forward without permission. Any approval given by email is subject to our standard terms.
    Yes⏎⏎This email has been checked for viruses by Avast antivirus software.⏎www.example.com ¦ *** External email: think before you click ***⏎⏎Approved
    ATTENTION: This sender is outside Example Corp. Never share your password.⏎⏎Go ahead. ¦ [CAUTION] This email is from an external source. Report anything suspicious to IT.⏎⏎Yes
    Approved⏎⏎Dana Reyes⏎Example GmbH, Musterstraße 1, 10115 Berlin⏎Geschäftsführer: Dana Reyes⏎Amtsgericht Berlin HRB 12345
    同意⏎⏎王小明 | 高级工程师⏎示例（北京）科技有限公司⏎手机：13800000000⏎邮箱：wang@example.com ¦ 同意⏎⏎Best regards⏎王小明 Xiaoming Wang⏎研发中心-基础架构部
    可以⏎⏎| |⏎王小明⏎|⏎|⏎wang@example.com⏎|⏎签名由网易邮箱大师定制 ¦ 同意⏎⏎来自 vivo 智能手机 ¦ 批准⏎⏎发送自 Windows 10 版邮件应用
    同意⏎⏎声明：此邮件可能包含依法受保护的信息。如非预期收件人，请勿阅读、保存或传播，并请及时告知我们。谢谢配合。 ¦ 注意：这是一封外部邮件，请谨慎处理。⏎⏎同意发布
  `,
  unclear: cases`
    Approved⏎⏎Do not print the invoice ¦ Approved⏎⏎Internal users only ¦ Approved⏎⏎--⏎Dana Reyes⏎Wait for the backup ¦ 同意⏎⏎Dana Reyes⏎避开高峰，分批发布
    Approved⏎⏎Ce message et ses pièces jointes sont confidentiels. Attendez la fin de la sauvegarde avant de commencer.
    Approved⏎⏎Dana Reyes⏎Release Manager⏎Note: EU cluster excluded ¦ Approved⏎⏎Best,⏎Dana⏎⏎Oh and do the small tenants before the big ones ¦ Yes⏎⏎Thanks,⏎Sam Decides
    Approved⏎⏎Dana Reyes⏎Valid Friday ¦ Approved⏎⏎Dana Reyes⏎Conditional On Platform Team ¦ Yes⏎Security Team Approval Outstanding⏎Dana ¦ Approved⏎⏎Dana Reyes⏎Example Corp⏎Off peak hours please
    Approved⏎⏎This message is confidential. My yes covers the API and nothing else in this message.
    Approved⏎⏎This email is confidential.⏎Email the customer before you start. ¦ CAUTION: External sender.⏎Not for the EU cluster:⏎approved ¦ Approved⏎⏎Dana⏎Europe⏎Not Asia
    同意⏎⏎王小明⏎技术部⏎（周五晚上发） ¦ 同意⏎⏎王小明⏎数据库部分除外 ¦ 同意⏎⏎本邮件含保密信息。请邮件通知客户之后操作。
  `,
};

// A third set.

export const LAST_WORDS = {
  approve: cases`
    Approved, please go ahead with the release. ¦ Yes, ship it. Thanks! ¦ Go ahead, I have no concerns. ¦ That's approved from me. ¦ Okay, go ahead and roll it out. ¦ Looks good to me, approved.
    I agree, please proceed. ¦ Fine, deploy it. ¦ All good on my side. Go for it! ¦ Yes, good to go. ¦ I've read through it and have no objections. ¦ Sounds fine, go ahead.
    Yes, thank you. ¦ Checked the diff, all good. Approved. ¦ You may proceed. ¦ Yep, fine by me. ¦ Approved. Good luck with the rollout! ¦ No problems here, please deploy. ¦ OK with me, thanks for asking.
    Permission granted, go ahead. ¦ Hi team, approved. Thanks for the hard work on this. ¦ Go ahead with the production deploy. ¦ I am approving this request. ¦ Yes, this can go out.
    同意，可以发布了 ¦ 批准，请按时上线 ¦ 好的，可以发 ¦ 没问题，同意。 ¦ 可以发布，辛苦 ¦ 同意发版 ¦ 我没意见，发吧 ¦ 批准该发布申请 ¦ 已看，同意 ¦ 通过，请发布 ¦ 可以上 ¦ 同意，祝顺利
  `,
  reject: cases`
    No, please don't deploy this today. ¦ Rejected - the change window is closed. ¦ I'm not approving this. ¦ Don't do it. ¦ No, hold off. ¦ This should not go out. ¦ Decline
    Sorry, I can't approve this without a rollback plan. ¦ Please cancel this deployment. ¦ Not approving, too risky. ¦ 不同意，先修复问题 ¦ 别上线 ¦ 不发 ¦ 拒绝此次申请 ¦ 暂停发布 ¦ 不可以发布
  `,
  unclear: cases`
    Approved, so long as we can roll back. ¦ Yes for the API, hold the workers. ¦ OK, what time? ¦ Go ahead at 10. ¦ I'd approve if the tests were green. ¦ Will do ¦ On it ¦ Sure, I'll look now.
    Approving later today ¦ Fine in theory ¦ Ship v1.9.0 ¦ Yes to the canary ¦ Forwarding to Sam ¦ Thanks, looks interesting. ¦ I thought this was approved ¦ Ready when you are, after the freeze
    Was approved last week ¦ OK, thanks for letting me know. ¦ 同意的话我会回复 ¦ 可以，下午发 ¦ 好的我看下 ¦ 同意，改成 v1.8.4 ¦ 等我确认 ¦ 差不多可以 ¦ 需要我批准吗 ¦ 谢谢通知
  `,
};
