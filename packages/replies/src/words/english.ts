import { either, list } from './fold.ts';
import { AMOUNT, type Phrases, PLACE, THING, VERB } from './phrases.ts';

const NOUN =
  '(?:deploy(?:ment)?|release|roll[ -]?out|launch|go-live|push|request|changes?|refund|payment|action|version|build|update|upgrade|merge|invoice|claim|expense|proposal)';
const IT = `(?:(?:(?:the|this|that|your) )?(?:(?:above|below|proposed|requested) )?(?:${PLACE} )?(?:${THING} )*(?:(?:${NOUN}|(?<=[${PLACE}${THING}] )${VERB})(?: request)?(?: (?:of|for))?(?: ${THING})*|${THING}|${AMOUNT})(?: below| above)?|the (?:above|below)|it|(?:this|that)(?: one)?)`;
const WHERE = `(?: (?:to|in|on|for|into) (?:the )?${PLACE}(?: environment)?| (?:on|for) ${THING})?`;
const DO = `(?:go (?:right )?ahead(?: then)?|go on then|(?<=\\S )go on(?= ?(?:[.,!\\n]|and|$))|go|proceed(?: further| accordingly)?|continue|carry on|crack on|(?:move|press|push) (?:ahead|forward)|press on|go (?:forward|live)|execute|ship|${VERB})`;
const ACT = `(?:(?:go (?:right )?ahead (?:and )?|proceed (?:to|and) )?${DO}(?: (?:with )?${IT})?(?: out| live|(?<=ship|${VERB}) away)?${WHERE})`;
const MINE =
  '(?:(?:by|with|to|for|from) (?:me|us)|(?:from|on|at|for) (?:my|our) (?:side|end|part|perspective|point of view|standpoint)|as far as (?:im|i am) concerned|(?:over )?here)';
const GOOD =
  '(?:(?:totally|perfectly|absolutely|completely|really|very|all) )?(?:good|fine|great|ok|okay|alright|all right|correct|right|solid|clean|safe|reasonable|sensible|acceptable|perfect|excellent|in order)';
const ITS = `(?:(?:${IT}|everything|all)(?: is| are|s)|its|thats|were|we are|youre|you are|im|i am)`;
const I = '(?:(?:i|we)(?: hereby| do| fully)? |hereby )';
const EVIDENCE = `(?:(?:all )?(?:the |your |this )?(?:(?:database|db|schema|test|release|rollback|migration|change|ci|smoke|unit|integration|qa|risk) )?(?:migrations?|notes|plan|tests?|results|checks|diff|changes?|change ?log|log|details|contents?|ci|build|pipeline|checklist|runbook|request|code|pr|numbers|figures|receipts?|evidence|report|summary|release|dashboards?|metrics|amount|order|invoice|ticket|everything|it|this))`;
const ALL_EVIDENCE = `${EVIDENCE}(?:(?:,|,? and| &) ${EVIDENCE}){0,3}`;
const PRAISE = '(?:quick|fast|prompt|speedy|good|great|nice|hard|clear|careful|detailed|thorough|helpful|extra|solid)';
const EFFORT =
  '(?:work|job|notes?|checks|tests|testing|review|help|support|efforts?|summary|details|turnaround|patience|request|fix|write-?up|context|explanation|diligence|prep(?:aration)?)';
const DEED =
  '(?:(?:checking|double-checking|asking|waiting|handling|preparing|sending|driving|testing|fixing|doing|organi[sz]ing|coordinating|sorting|chasing|owning|taking care of|looking after|following up(?: on)?)(?: (?:this|it|that))?(?: (?:in|over|out|through|with me))?|(?:putting|pulling) (?:this|it) together|getting (?:this|it) (?:ready|done|out|over the line)|(?:running|double-checking) the (?:tests|checks)|being (?:so )?(?:thorough|patient|careful))';
const BUSY =
  '(?:i )?(?:(?:was|have been|ve been|been) (?:in (?:a )?(?:back-to-back )?meetings?(?: all (?:morning|afternoon|day))?|on a (?:call|flight|plane)|travell?ing|offline|out|away|busy|swamped|at lunch)|(?:only )?just (?:saw|seeing|seen) (?:this|it)|missed (?:this|it)(?: earlier)?)';
const POLITELY = '(?:please|pls|plz|kindly|just|do|lets|lets just|let us|you (?:can|may)(?: now)?|we can|feel free to)';
const WONT =
  '(?:do not|dont|wont|will not|cant|cannot|can not|must not|mustnt|should not|shouldnt|not|rather not|prefer not to|not going to|unable to|not (?:able|willing|prepared|ready|happy|ok|okay|cleared|safe|good) to|not comfortable|wont be able to|(?:dont|do not) (?:want (?:you |us |this |it )?to|think (?:we|you|this|it) (?:should|can)))';
const CONSENT = '(?:approval|permission|sign[ -]?off|go[ -]ahead|green light|ok|consent|blessing|authori[sz]ation)';
/** What "by me" or "to me" may follow. After a verb it changes the sense: "run it by me". */
const JUDGEMENT = `(?:${GOOD}|approved|authori[sz]ed|signed off|agreed|confirmed|lgtm|sense|yes|clear|to go|light|up|(?:problem|issue|concern|objection|blocker|complaint)s?)`;
const WORK = `(?:${DEED}|(?:(?:all )?(?:the|your|a|such a) )?(?:${PRAISE}(?:,| and)? ){0,2}${EFFORT}(?: (?:on|with|of) ${EVIDENCE}| here)?)`;
const EVERYONE = '(?:all|team|everyone|everybody|folks|guys|both|there|approvals|outerloop|bot|agent|mate)';
const THANKS_FOR = `(?:many )?(?:thanks|thank you|thx|cheers|kudos)(?: (?:so|very) much| a lot| again)?(?:,? (?:to )?${EVERYONE})?,? for`;

export const SIGN_OFFS = list`
  (?:(?:with )?(?:best|kind|kindest|warm|warmest|many) )?(?:regards|wishes) | (?:all the |my )?best | cheers | br | rgds | warmly
  (?:yours )?(?:sincerely|truly|faithfully) | respectfully | v/r | take care | talk soon | thanks? (?:and|&) (?:best |kind )?regards
  (?:mit )?(?:freundlichen?|besten?|viele|liebe|herzliche) gr(?:ü|ue)(?:ß|ss)en? | gr(?:ü|ue)(?:ß|ss)e | gru(?:ß|ss) | mfg | vg | danke | (?:bien )?cordialement | merci | (?:un )?saludos?(?: cordiales)? | gracias
  atenciosamente | obrigad[oa] | (?:cordiali )?saluti | grazie | (?:(?:met )?vriendelijke )?groet(?:en|jes)? | (?:med )?(?:vänliga? hälsning(?:ar)?|(?:venlig|vennlig) hilsen) | mvh | ystävällisin terveisin | s pozdravem | z poważaniem | bien à vous | atentamente | abraços? | pozdrawiam | с уважением
  (?:many )?(?:thanks|thank you|thankyou|thx|thanx|tks|thks|tnx|ty|ta)(?: (?:so|very) much| a lot| a bunch| again| kindly| in advance)?
`;

export const ENGLISH: Phrases = {
  go: list`
    ${I}?(?:approve|authori[sz]e)(?: of)?(?: ${IT})?${WHERE} | ${I}(?:accept|agree (?:to|with)|sign off on|support|confirm) ${IT}${WHERE}
    (?:${IT}${WHERE} (?:is |has been )?|its |thats |youre |you are |consider (?:it|this) |ive |i have )?(?:hereby |fully |all )?(?:approved|authori[sz]ed|signed[ -]off)(?: (?:to|for) ${ACT}| for ${IT}| ${IT})?${WHERE}
    (?:${POLITELY} ){0,2}${ACT}(?:,? (?:please|pls))?
    (?:${ITS} )?(?:all )?(?:good|ok|okay|fine|clear|cleared|free|safe|ready|happy|approved) (?:to ${ACT}|for (?:${NOUN}|launch|${PLACE}))
    (?:${ITS} )?(?:happy|glad|pleased) (?:to (?:approve|sign off(?: on)?)(?: ${IT})?|for (?:you|${IT}) to ${ACT})
    ${IT} (?:can|may) (?:${ACT}|be (?:deployed|released|shipped)) | ${IT} (?:can|may) go out | (?:${POLITELY} )?(?:(?:do|run|(?<!(?:please|pls|plz|kindly) )send|push|action) (?:it|this)|go for it|do the needful|kick (?:it|this) off|let (?:it|her|er) (?:rip|roll|fly)|pull the trigger|(?:hit|push|press) the button) | please do(?: so)? | make it (?:so|happen)
    (?:${POLITELY} )?(?:roll|get|push|send|(?:put|take)(?= \w+ live)) (?:it|this) (?:out(?: the door| there)?|live|shipped|deployed|released|done|(?<=push \w+ )through)${WHERE} | (?:${POLITELY} )?(?:roll|push|send|take) ${IT}(?: out)? to ${PLACE} | (?:youre|you are) (?:all set|good) | off you go | go right ahead | lets roll | fire away | full (?:speed|steam) ahead | (?:its|thats|this is) a go | all systems go | g2g | gtg
    (?:you(?: have|ve)(?: got)?|you got|heres|here is|this is|${IT} (?:has|gets)|(?:i give|(?:im |i am )?giving)(?: (?:you|it|this))?) (?:my|the|a) (?:full |formal )?(?:${CONSENT}|thumbs[ -]up|support|yes)(?: to ${ACT}| (?:for|on) ${IT})?
    (?:my )?${CONSENT} (?:is |has been )?(?:hereby )?(?:granted|given|confirmed|provided)(?: to ${ACT}| for ${IT})? | green[ -]?(?:light|lit)(?: to ${ACT}| (?:for|on) ${IT})? | (?:${IT} is|were|we are|youre|you are) (?:a )?go | go for (?:${NOUN}|${PLACE}|${VERB}) | (?:(?:im|i am) )?(?:ok|okay|fine|good|happy|comfortable) (?:with )?(?:(?:you|us) )?(?:proceeding|going ahead|shipping|deploying|releasing)(?: (?:with )?${IT})?${WHERE} | go-ahead | (?:im |i am )?signing (?:this |it )?off(?: on ${IT})? | (?:ive |i have )?signed (?:this |it )?off on ${IT} | okayed | okd | cleared | i sign off
    (?:confirming|i confirm) (?:my )?approval(?: (?:for|of) ${IT})? | (?:approval|sign[ -]?off|go[ -]ahead) from (?:me|my (?:side|end)) | yes,? you (?:can|may)$ | (?:were|we are) good | (?:please )?(?:take|treat|consider|accept) this(?: e?mail| reply)? (?:as )?(?:my |an? )?(?:formal )?${CONSENT} | (?:im|i am) approving(?: ${IT})? | approving(?: ${IT})? | ap{1,3}(?:r{1,2}o{1,2}|or|r|o)v(?:e{1,2}|e?d{1,2}|de|es) | approved (?:on behalf of (?:the |my |our )?(?:(?:platform|engineering|security|finance|operations|release) )?team|from an? (?:security|technical|finance|business|product|engineering|risk|operations) (?:perspective|standpoint|point of view)|with thanks)
  `,
  yes: list`
    (?:yes|yeah|yep|ok|okay|sure),? (?:please|pls) | absolutely | definitely | certainly | of course | by all means
    (?:yes|ok) to ${IT}${WHERE} | (?:its|thats|this is) a yes | ${I}?(?:agree|concur|consent|accept) | agreed | accepted | granted
    sounds like a plan | (?:im|i am) all for it | (?:count me|im) in | endorsed | no (?:objections?|concerns?) (?:to|with) (?:proceeding|going ahead|shipping|deploying) | (?:hell|oh|big) yes | for sure | you bet
    (?:(?:its|thats|this is|that is|it is|that would be|thatll be) (?:all )?|(?=totally|perfectly|absolutely))(?:(?:totally|perfectly|absolutely) )?(?:fine|ok|okay|alright|acceptable) | nothing against (?:it|this) | (?:its )?(?:a )?yes ${MINE}
    lgtm | sgtm | wfm | ship-?it | \+1 | thumbs up | all clear | (?:${IT} )?works for (?:me|us) | (?:that|this) works | (?:im|i am) (?:happy|satisfied)
    (?:(?:${IT}|everything|all) )?(?:all )?(?:looks?|sounds?|seems?|looking) (?:all )?${GOOD}
    (?!no prob(?:lem)?(?![a-z]| with| at))(?:(?:i )?(?:have|see|found) |ive got )?no (?:further )?(?:objections?|concerns?|issues?|problems?|probs?|blockers?|complaints|reservations)(?: (?:or|and) (?:objections|concerns|issues))?(?: (?:to|with|about|on|regarding) ${IT})?(?: at all| whatsoever)?
    (?:i )?(?:dont|do not|cant|cannot) (?:(?:have|see|find) (?:any|an?) (?:objections?|concerns?|issues?|problems?|blockers?)(?: with ${IT})?|see why not) | (?:i )?(?:dont|do not) object | not a problem
    (?:${ITS} )?(?:all )?(?:ok|okay|fine|good|happy|alright|comfortable) (?:with ${IT}(?: going (?:out|ahead|live))?|${MINE}) | (?!the build)${IT} is (?:fine|ok|okay|good) | (?:im|i am) (?:on board|aligned|in favou?r) | ja | oui | sí | (?:thats|this is|its|that is|it is) (?:fine|ok|okay|good)
    all (?:is )?(?:good|fine|ok)
  `,
  ok: list`(?:ok|okay|okey|o\.k|alright|all right|sure|fine)(?: then)? | sure thing | no prob(?:lem)? | okie dokie
    yes(?: indeed)? | yeah | yep | yup | yea | yess+ | ya | y | okk+ | kk? | oki | aye | affirmative | ${I}?confirm | confirmed`,
  heard: list`got it | noted | received | understood | roger(?: that)? | ack | acknowledged | seen | i see | no worries
    ${THANKS_FOR} (?:the |your )?(?:(?:letting|keeping) me (?:know|posted|informed|in the loop)|heads[ -]up|update|reminder|nudge|info(?:rmation)?|notice|note|ping|report|e?mail|message|(?:flagging|sharing|raising)(?: this| it)?)`,
  courtesy: [
    ...SIGN_OFFS,
    ...list`
      (?:hi|hello|hey|dear|greetings|(?:good |^)(?:morning|afternoon|evening))(?: (?:release |deploy )?${EVERYONE})?
      ${either(SIGN_OFFS)},? ${EVERYONE} | (?<![${VERB}${PLACE}] )team | (?<=\S )(?:guys|folks|everyone|mate|sir|maam) | ^(?:right|well|very well|oh|ah|done)(?=[,.!]? (?:go|approved|proceed|ship|please|yes)) | (?:thats|that is|this is) (?:correct|right)(?=[,.] (?:please )?(?:go|proceed|approved)) | (?<=(?:approved|yes|agree),? )100% | ${THANKS_FOR} ${WORK}(?: and ${WORK})?(?: on this)? | (?:thanks|kudos|congrats|congratulations)(?: to)?(?: the(?: whole)?)? ${EVERYONE} | congrats | kudos | love it | (?:much )?appreciated | (?:i )?appreciate (?:it|${WORK})
      (?:really |very )?(?:good|great|nice|excellent|solid|awesome|fantastic|brilliant) (?:work|job|one|stuff|effort|catch)(?: on ${EVIDENCE}(?: one)?)?(?:,? ${EVERYONE})? | (?:well|nicely) done | (?:great|perfect|excellent|awesome|cool|nice|good|brilliant|lovely|fantastic|wonderful|super|sweet|splendid|grand)(?! (?!thank|go ahead|approved|ship it))
      good luck(?: with (?!that)${IT})? | have a (?:good|great|nice|lovely) (?:day|one|weekend|evening|week) | happy (?:holidays|new year|shipping|deploying)
      (?:sorry|apologies)(?: (?:for|about) (?:the |my )?(?:delay|wait|hold-?up|(?:late|slow|delayed) (?:reply|response|answer))| to keep you waiting| for keeping you waiting|(?=,? (?:[-–—] )?${BUSY}))(?:[,.]? (?:[-–—] )?${BUSY})? | (?:i )?hope (?:it|all|everything) goes (?:well|smoothly) | (?:i )?hope (?:youre|you are|all is) (?:doing )?well | enjoy (?:the|your) (?:weekend|evening|holidays?) | (?:please )?keep me (?:posted|updated|informed)
      (?:please |just )?(?:let me know|ping me|shout) (?:how it goes|(?:when|once) (?:its |it is )?(?:done|live|out|complete|finished)|if (?:there are|you (?:have|hit|run into)) any (?:issues|questions|problems)|if anything (?:comes up|goes wrong)|if you need (?:anything(?: else| more| further)?(?: from me)?|me))
      (?:(?<=${JUDGEMENT},? )|(?=from|on|at|as |for my|for our))${MINE} | as (?:planned|scheduled|requested|proposed|described|discussed|agreed|submitted|outlined|is|per (?:the )?(?:plan|request))(?: below| above)? | when(?:ever)? ready | when (?:youre|you are) ready | asap | straight away | nothing (?:(?:else|further|more) )?(?:to add|${MINE}) | no need to wait(?: for me)? | no (?:further )?(?:changes|comments|questions|notes)(?: needed| required)? | now | right away | whenever you(?: like| want|re ready| are ready) | at your convenience | without (?:any )?(?:reservations?|hesitation) | (?!(?<=ahead )and (?:approve|confirm|authori))(?:and|so)(?=,? [a-z\p{Co}]) | too | ^(?:(?:my )?(?:answer|decision|verdict|response)(?::| is)) | why not(?=, )
      (?:(?:i|we)(?:ve| have)? )?(?:just |already )?(?:reviewed|checked|double-checked|verified|tested|confirmed(?= the content)|(?:looked|(?:had|took|taken) a (?:quick |good )?look) (?:at|over|through)|(?:had|took|taken) a (?:quick |good )?look|(?:gone|went|been|read) (?:through|over)|read)(?: ${ALL_EVIDENCE})?(?: over)?(?: myself| carefully)?
      ${ALL_EVIDENCE} (?:(?:is|are|all|have|has) ){0,2}(?:looks? ${GOOD}|${GOOD}|green|passed|pass|passing|checks? out|reviewed|checked|verified) | all green
      (?:after|upon) review(?=, (?:i approve|approved)) | having (?:reviewed|checked|read) ${ALL_EVIDENCE} | i trust you(?:r judge?ment)? | (?:im|i am|ill be) (?:around|available|on call) if (?:needed|you need me)
      (?:i see |theres )?no reason (?:to (?:wait|delay|hold (?:it|this) (?:up|back))|not to) | nothing (?:blocking|concerning|stands out|jumps out|to flag) | (?:that |this |it )?makes sense
      (?:(?:the )?checks|tests) all (?:pass|passed|green) | (?:no|zero) (?:test )?(?:failures|regressions) | (?:its |this is )?low risk | (?:im |i am )?looking forward to it | fingers crossed
      (?:the )?(?:risk|rollback plan) is (?:acceptable|understood|in place) | (?:im|i am) (?:happy|satisfied|comfortable) with ${ALL_EVIDENCE} | (?:i )?(?:accept|understand) the risks?
    `,
  ],
  no: list`
    no+ | nope | nah | n | negative | no way | no thanks | no thank you | (?:a )?(?:hard|firm|definite|big|strong|hell) (?:no|pass)(?: ${MINE})? | no (?:no|please|sorry|dont|do not|not (?:now|today|yet)) | not a chance | no chance | no can do | (?:im )?afraid not | not happening | red light(?: ${MINE})? | (?:id|i would) rather (?:not|(?:we|you) didnt(?: ${ACT})?) | i dont think so | (?:im|i am) against (?:it|this) | i (?:oppose|object to) ${IT} | (?:absolutely|definitely|certainly|please do) not | (?:please )?dont | never | -1 | nack | nak
    (?:its|thats|this is|it is|that is|${IT} is|(?:its|thats) (?:going to|gonna) be|itll have to be) a (?:hard |firm )?no(?:[ -]go)?(?: ${MINE})?(?: (?:on|for) ${IT})? | no[ -]go(?: ${MINE})?(?: (?:on|for) ${IT})? | no (?:to|on) ${IT} | no (?:approval|deploy(?:ment)?s?|releases?)(?: ${MINE}| today| this week)? | no from me | (?:${ITS} )?not (?:ok|okay|good|happy|comfortable|acceptable|ready|safe|this (?:one|time|week)|like this)(?: ${MINE}| with ${IT}(?: going (?:out|ahead|live))?| to ${ACT}| for ${PLACE})? | not (?:now|yet|today|right now)
    (?:please |pls |kindly |lets )?(?:stop|cancel|abort|halt|block|hold|postpone|scrap|drop|kill|pull(?= the| this)|skip(?= this (?:release|deploy|one))|shelve|withdraw|abandon)(?: ${IT})?(?: please| now| for now)? | (?:please |lets )?hold off(?: on ${IT})?(?: for now)? | lets not | (?:please |lets )?put ${IT} on hold | re?j[ec]{1,3}t(?:ed)? | regect(?:ed)?
    thumbs down(?: ${MINE})? | (?:i )?(?:disagree|object) | (?:(?:i have|ill have|im going|im going to have) to say|im saying|i say) no(?: (?:on|to) ${IT})? | (?:my|the) answer is no | cancell?ed | blocked
  `,
  refusal: list`
    (?:(?:i|we)(?: hereby| must| have to| am|m|ll have to| will have to| need to|(?: am|m) (?:going to|having to|going to have to))? |(?:have|going|need) to |please )?(?:reject|rejecting|decline|declining|deny|denying|refuse|refusing|veto|vetoing|disapprove|(?:withhold|withholding)(?: my)? ${CONSENT}|(?:turn|turning) (?:${IT} down|down ${IT})|(?:call|calling) (?:${IT} off|off ${IT})|(?:blocking|cancell?ing|stopping) ${IT})(?: ${IT})?
    (?:(?:${IT}${WHERE}|${CONSENT}) (?:is |has been )?|its |(?:you are|youre) )?(?:hereby )?(?:rejected|declined|denied|refused|vetoed|disapproved|withheld|turned down|(?:not|isnt) (?:approved|authori[sz]ed|granted|given|signed off|accepted))
    (?:(?:i|we|im|i am) )?${WONT} (?:give|giving|grant|granting|provide) (?:(?:it|this|you) )?(?:my |the |an? )?${CONSENT} | (?:you|${IT}) (?:do not|dont|does not|doesnt) have my ${CONSENT}
    (?:im afraid )?(?:(?:i|we|you|please|pls|plz|kindly|lets|id|i would|im|i am|were|we are|its|${IT}(?: is)?) )?(?:really |definitely |just |simply )?${WONT} (?:be )?(?:approve|merge|support|consent|ok|okay|green-?light|let ${IT} (?:go|through|ship)|proceeding|going (?:ahead|out)|shipped|released|approving|approved|agree|authori[sz]e|accept|allow|sign(?:ing)? off(?: on)?|do (?:it|this|that)|run|push|roll (?:it |this )?out|deploying|shipping|releasing|deployed|deploy|release|${DO})(?: (?:with )?${IT})?
    (?:please |pls |kindly )?(?:stop|cancel|abort|halt) ${IT} | (?:i|we) (?:dont|do not) want ${IT} (?:going|to go|deployed|released|shipped)
  `,
};
