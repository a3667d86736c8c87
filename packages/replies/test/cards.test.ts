import { expect, test } from 'vitest';
import { readMail } from '../src/index.ts';
import { CLIENTS, divs, mail, SENT, TITLE } from './clients.ts';
import { cases } from './said.ts';

// Model-written and model-labelled.

const read = (parts) => readMail(mail(parts), { title: TITLE, sent: [SENT], names: ['周晓峰'] });
const approves = (below) => read(CLIENTS.outlook(`Approved\n\n${below}`, SENT.text)).kind === 'approve';

const CARDS = cases`
  Dana Reyes⏎Keeper of the Herbarium⏎Royal Fernery Trust⏎+44 20 7946 0100 ¦ Dana Reyes⏎Master Cooper⏎Glen Orrin Distillery
  Dana Reyes, RN, BSN⏎Perioperative Nurse Educator⏎Mercy Valley Medical Center⏎Cell 555-010-0199⏎Pager 4410
  Dana Reyes | Growth Alchemist | Fizzwick⏎fizzwick.io ¦ Dana Reyes⏎maker of small robots⏎dana@example.com⏎+1 555 010 0100
  Dana Reyes⏎Harbourmaster⏎Port of Skarvik⏎Safe waters since 1887⏎Havnegata 3, 8300 Svolvær⏎Tlf: +47 76 00 00 00
  Dana Reyes⏎Head Sommelier⏎The Copper Fig⏎T: 020 7946 0100⏎Finalist, National Restaurant Awards 2026
  Dana Reyes⏎Grants Officer⏎Open Meadow Foundation⏎(555) 010-0100⏎“Small seeds, tall trees”
  Dana Reyes MRICS⏎Associate Director, Building Surveying⏎⏎Pell & Garrow⏎One Millbrook Yard, Leeds LS1 4AP⏎⏎DDI 0113 496 0100⏎pellgarrow.co.uk
  Prof. Dana Reyes⏎Chair of Glaciology⏎Institute for Polar Studies⏎University of Tromsvik⏎https://polar.example.edu/people/reyes
  Dana Reyes (they/them)⏎Test Automation Lead, Backend⏎Moss & Pine Outfitters⏎Working hours: Mon-Thu 8am-4pm
  Dana Reyes⏎Gerente de Cobranzas⏎Cooperativa El Ceibo⏎Calle 72 No. 10-34, Bogotá⏎Cel. +57 300 555 0100
  Dana Reyes⏎Sachgebietsleiterin Abfallwirtschaft⏎Landratsamt Oberfeld⏎Am Markt 2⏎86150 Augsburg⏎Telefon: 0821 555 0100
  Dana Reyes⏎Actuary, Longevity & Pensions⏎First Prairie Mutual⏎p. 555.010.0100 | m. 555.010.0101⏎Follow us on LinkedIn | YouTube
  Dana Reyes⏎Account Executive⏎Brightloop⏎Schedule a call: calendly.com/dreyes ¦ --⏎Dana⏎amateur beekeeper⏎PGP: 4F2A 91C0 77DE 1B35⏎dana.example.org
  Dana Reyes⏎Chief of Staff⏎Office of the Provost⏎Old Main 201⏎555-010-0100 (office)⏎555-010-0101 (mobile)
  Dana Reyes⏎Wholesale Buyer⏎Juniper Row⏎555-010-0100⏎Instagram: @juniperrow ¦ Dana Reyes⏎Payroll Officer⏎Acorn Care⏎T 0113 496 0100⏎W acorncare.co.uk⏎A 4 Mill Lane, Otley LS21 1AA
  周晓峰⏎船舶轮机 首席验船师⏎东澜海事技术（宁波）有限公司⏎联系电话：0574-8555 0100⏎地址：宁波市鄞州区江东北路 88 号 15 楼
  周晓峰⏎种业研究所⏎丰禾农业⏎一粒种子 改变世界⏎手机：139 0000 0000 ¦ 周晓峰 Xiaofeng Zhou⏎会员运营 | 青柚生活⏎Mobile: +86 139 0000 0000
  周晓峰⏎售后服务部⏎远帆汽车 ¦ 周晓峰⏎课程教研组 组长⏎启明教育⏎邮编：100080⏎办公时间：周一至周五 8:30-17:30
`;

const NOTICES = cases`
  This email and its attachments are confidential. Glen Orrin invites everybody to enjoy whisky responsibly and in good company. If it has come to you by mistake, please tell the sender.
  IMPORTANT: This message is intended solely for the addressee. Market commentary herein is no recommendation to buy or sell securities, and past performance is no guide to future returns. Delete it if you received it in error.
  This message originates from Pell & Garrow LLP and may contain privileged material. Our bank details will never change by email. We take no responsibility for money paid into a wrong account.
  This e-mail is confidential and may be privileged. If you are not the intended recipient, please notify us at once and delete it. Pell & Garrow is regulated by RICS.
  Under Florida law, email addresses are public records. Written communications to or from county officials are available to the public and media upon request, and this message may be subject to public disclosure.
  CAUTION: This email originated outside Mercy Valley. Stop and think about who is asking. Do not click links unless you know the sender.
  The information contained in this communication from the sender is confidential. It is intended solely for use by the recipient and others authorized to receive it. If you are not the recipient, you are hereby notified that any disclosure, copying, distribution or taking action in relation of the contents of this information is strictly prohibited and may be unlawful.
  This electronic message may contain export-controlled material. Diversion contrary to national law is punishable by fines and imprisonment.
  This message is for information purposes only and is not an offer or solicitation. Prices are indicative and subject to change without notice. We accept no liability for errors.
  Ce courriel est confidentiel et peut être protégé par le secret professionnel. Si vous n'en êtes pas le destinataire, merci d'avertir l'expéditeur.
  This email has been scanned for malware by Postwarden, a maker of mail filters. To learn more, visit postwarden.example.
  This message is confidential. We never ask for a password by email. Registered in Scotland, No. SC054321.
  本邮件及附件属于东澜海事的保密信息。船级证书以官网查询结果为依据，检验报告版权归本公司所有。如您误收本邮件，请通知发件人并删除。
  保密提示：本邮件仅供指定收件人阅读。任何未经授权的披露、复制或散发均被严格禁止，本公司保留追究法律责任的权利。
`;

const CONDITIONS = cases`
  Staging only ¦ After 6pm ¦ EU first ¦ pending QA ¦ Leave the workers running ¦ the small tenants go last ¦ Sam has the final word ¦ No migration ¦ Off-peak
  One region at a time ¦ Talk to legal ¦ Follow the runbook: https://wiki.example.com/run/1 ¦ Ring Sam on +1 555 010 0199 ¦ Europe stays on the old build ¦ with Sam watching
  Remember the cache ¦ Bring in the release manager ¦ Feature flag off ¦ SMALL ACCOUNTS ¦ Mind the confidential attachments ¦ Forward this email to legal for their view
  Frontend too ¦ Read replicas ¦ Copy the security team ¦ 小流量 ¦ 下班后操作 ¦ 同步运维组 ¦ 交安全部 ¦ 老板点头就行 ¦ 华东区放一放 ¦ 盯紧监控
`;

test('a card may use any words', () => {
  expect(CARDS.filter((card) => !approves(card))).toEqual([]);
});

test('a notice may use any words', () => {
  expect(NOTICES.filter((notice) => !approves(`${CARDS[0]}\n\n${notice}`))).toEqual([]);
});

const pairs = (texts, write) => texts.flatMap((text) => CONDITIONS.map((condition) => write(text, condition)));

test.each([
  ['above a card', pairs(CARDS.slice(0, 3), (card, condition) => `${condition}\n${card}`)],
  [
    'between a typed name and a card',
    pairs(['Dana', 'Dana Reyes', '周晓峰'], (name, condition) => `${name}\n${condition}\n\n${CARDS[0]}`),
  ],
  ['under a whole name', pairs(['Dana Reyes', '周晓峰'], (name, condition) => `${name}\n${condition}`)],
  [
    'between a name and an address',
    pairs(['Dana Reyes', '周晓峰'], (name, condition) => `${name}\n${condition}\n\ndana@example.com`),
  ],
  ['right under a card', pairs(CARDS, (card, condition) => `${card}\n${condition}`)],
  ['a line below a card', pairs(CARDS, (card, condition) => `${card}\n\n${condition}`)],
  ['right above a notice', pairs(NOTICES.slice(0, 4), (notice, condition) => `${condition}\n${notice}`)],
  [
    'in front of a notice',
    pairs(
      NOTICES.slice(0, 6).filter((notice) => /^(?:This|CAUTION)/.test(notice)),
      (notice, condition) => `${condition} ${notice}`,
    ),
  ],
  ['right under a notice', pairs(NOTICES, (notice, condition) => `${notice}\n${condition}`)],
  ['at the end of a notice', pairs(NOTICES.slice(0, 4), (notice, condition) => `${notice} ${condition}`)],
])('a condition %s leaves no approval', (_, texts) => {
  expect(texts.filter(approves)).toEqual([]);
});

test.each(cases`
  This email is confidential. The vendor has heard nothing, so the announcement page stays dark. Do not forward it.⏎⏎Dana
  This message is meant for the API team ¦ This email is not an approval of the migration. Nothing in this message is binding.
  This email is confidential. I want Sam in the room. Do not forward it. ¦ This email is confidential. The backend stays as it is. Do not forward it.
  This email does not constitute an approval. ¦ This email is not binding
`)('a person who writes about their own mail is heard in %j', (text) => {
  expect(approves(text)).toBe(false);
});

test("the client's own container frees a slogan under the last detail, but no postscript", () => {
  const kindOf = (card, name = 'gmail_signature') =>
    read({ text: `Approved\n\n${card}`, html: `${divs('Approved\n')}<div class="${name}">${divs(card)}</div>` }).kind;
  const card = `${CARDS[0]}\nRoots grow deep`;
  expect(kindOf(card)).toBe('approve');
  expect(kindOf(card, 'body')).toBe('unclear');
  expect(kindOf(`${card}\nAfter 6pm`)).toBe('unclear');
  expect(kindOf(`${card}\n\nRemember the cache`)).toBe('unclear');
});
