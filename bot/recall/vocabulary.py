"""What recall knows of languages: words too common to search for, irregular forms, and months."""

_STOP_WORDS = """
a about above after again against all also am an and any anything are as at be because been before being
below between both but by can cannot could did do does doing done down during each either else ever few for
from further had has have having he her here hers herself him himself his how i if in into is it its itself
just many me might more most much must my myself neither no nor not of off on once only or other our ours
ourselves out over own please same shall she should so some something such than that the their theirs them
themselves then there these they this those through to too under until up upon us very was we were what when
where whether which while who whom whose why will with would yet you your yours yourself yourselves
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
STOP_CHARACTERS = frozenset("的了是在我你他她它们这那哪个吗呢吧啊么什怎和与也就都有不很请")

# A question says "when did we buy", and its answer "we bought".
_IRREGULAR = """
become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
child:children choose:chose,chosen come:came deal:dealt draw:drew,drawn drink:drank,drunk drive:drove,driven
eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown foot:feet
forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown
hang:hung hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lead:led learn:learnt leave:left
lend:lent lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid person:people ride:rode,ridden
run:ran say:said see:saw,seen seek:sought sell:sold send:sent shoot:shot show:shown sing:sang,sung sit:sat
sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen stick:stuck swim:swam,swum
take:took,taken teach:taught tell:told think:thought throw:threw,thrown tooth:teeth understand:understood
wake:woke,woken wear:wore,worn win:won woman:women write:wrote,written
"""
BASE_FORMS = {
    form: base
    for base, forms in (word.split(":") for word in _IRREGULAR.split())
    for form in forms.split(",")
}

# Words with which a question is put, and which its answer seldom has.
FRAMING = """
according conclude conclusion debate describe discuss discussion explain kind likely mention name opinion
recap recently remember remind say sort summarise summarize summary talk tell thing think type
讨论 总结 看法 意见 结论
"""

_MONTHS = "january february march april may june july august september october november december"
MONTHS = {form: number for number, name in enumerate(_MONTHS.split(), 1) for form in (name, name[:3])}
