"""What the name of a data set, a script or a switch tells about it."""

import re
from collections.abc import Iterable
from functools import lru_cache

# Public data for teaching and benchmarks, in which no class is rare.
_NAMES = r"""20.?news\w* ag.?news amazon.?(polarity|reviews?) (acl)?imdb\w* banknote.?authentication caltech\d*
    cats?.?(vs|and).?dogs? census.?income cifar\w* citeseer compas cub.?200 dbpedia digit.?recognizer dogs?.?vs.?cats?
    esc.?50 eurosat (fashion|e|k|q)?.?mnist\w* flower.?photos flowers.?102 food.?101 german.?(credit|dataset)
    (mll|run|super).?glue glue.?(benchmark|data|tasks?) gtzan higgs hymenoptera idx[13].ubyte imagenet\w*
    letter.?recognition mednist mnli modelnet\d* movie.?reviews mrpc mutag oxford.?(iiit.?)?pets? (palmer)?penguins
    pima.?indians? places.?365 planetoid processed.cleveland qnli qqp rotten.?tomatoes sentiment.?140 snli spambase
    speech.?commands sst.?[25] stanford.?(cars|dogs) stl.?10 svhn (tf|oxford).?flowers\w* titanic ucf.?101 wdbc
    yahoo.?answers yelp.?(polarity|review\w*)"""
# These also have other meanings, so `adult.csv` is public and `adult_icu_stays.csv` is not.
_EVERYDAY_NAMES = r"adults? breast.?cancer cora digits ionosphere iris mushrooms? pubmed sonar wine"
_SAYS_NOTHING = r"""all arff classif\w+ clean(ed)? csv dat(a|asets?)? diagnostic example fetch full get gz ipynb json
    libsvm load(er)? main mod(el|ified)? names np[yz] parquet pkl (pre)?proc(ess(ed)?)? py raw read sets? small
    test(ing)? train(ing)? tsv txt uci val(id(ation)?)? wisconsin x xlsx y zip"""


def _any_word_of(patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({'|'.join(patterns.split())})(?![a-z])")


_WELL_KNOWN, _EVERYDAY, _FILLER = map(_any_word_of, (_NAMES, _EVERYDAY_NAMES, _SAYS_NOTHING))
_RARE = re.compile(
    r"(im|un)balanc|long.?tail|anomal|fraud|credit.?card|intrusion|malware|toxic|lesion"
    r"|(?<![a-z])(hate|skin|spam(?!base))"
)
_LESSON_FOLDER = re.compile(r"(^|/)(benchmarks?|(mk)?docs?|gallery|samples)/", re.IGNORECASE)
_LESSON_WORD = re.compile(
    r"(^|[/_ -])((example|tutorial|demo|homework|lecture|chapter|quickstart|walkthrough)s?"
    r"|office.?hours|how.?to|getting.?started|(ch|hw|section).?\d)(?![a-z])"
    r"|(^|/|\d.?)(assignment|exercise|lesson|workshop)s?(/|\.|.?\d)",  # these may be what the data is about
    re.IGNORECASE,
)
_SET_ASIDE = re.compile(
    r"(^|/)_?(archived?|attic|deprecated|obsolete|old|playground|scratch|third.?party|vendored)"
    r"([_ -](code|experiments?|notebooks?|scripts?))?/"
    r"|(^|/)legacy.(experiments?|notebooks?|scripts?)/|\{\{",  # or it is a project's template
    re.IGNORECASE,
)
_TRIAL_RUN = re.compile(r"(is_)?(debug(ging|_mode)?|smoke(_test)?|fast_dev_run|dry_run)", re.IGNORECASE)
_WEIGHTS = re.compile(r"weight|sampl|(^|_)(ip)?wg?t?(_|$)", re.IGNORECASE)
_TRUTH = re.compile(r"true|truth|actual|gold|target|label|^(y|gt)(_(test|val\w*))?$", re.IGNORECASE)
_MOMENT = re.compile(
    r"((as_?of|obs\w*|ref\w*|report\w*|scor\w+|snap\w*|year)_?)?"
    r"(as_?of|date|day|month|period|quarter|snapshot|time(stamp)?|ts|visit|week)(_(end|id|key))?"
)
_PART = re.compile(r"(is_?)?(train(ing)?|test|val(id(ation)?)?|holdout)|k?fold|split|partition", re.IGNORECASE)
_ARCHIVE = re.compile(r"https?://.*\.(zip|tar|t?gz|bz2)$")
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])")


def names_a_trial_run(switch: str) -> bool:
    return bool(_TRIAL_RUN.fullmatch(switch))


def names_an_id(column: str) -> bool:
    return _WORD_START.sub("_", column).lower().rpartition("_")[2] == "id"


def names_a_part(column: str) -> bool:
    """It says which side of a split a row is on."""
    return bool(_PART.fullmatch(column))


def names_a_moment(column: str) -> bool:
    """Of which a table has one row for each customer or patient."""
    return bool(_MOMENT.fullmatch(_WORD_START.sub("_", column).lower()))


def names_the_truth(parameter: str) -> bool:
    return bool(_TRUTH.search(parameter)) and not names_predictions(parameter)


def names_only_the_truth(column: str) -> bool:
    """As `true_label` does, and `target_group` does not."""
    return names_the_truth(column) and says_nothing(_TRUTH.sub("", re.sub("s$", "", column)))


def names_predictions(text: str) -> bool:
    return "pred" in text.lower()


def names_validation(key: str) -> bool:
    """In a log of training."""
    return key.startswith("val")


def names_weights(column: str) -> bool:
    return bool(_WEIGHTS.search(column))


def names_a_rare_class(name: str) -> bool:
    return bool(_RARE.search(name.lower()))


def says_nothing(name: str) -> bool:
    """As `raw/train.csv` does."""
    return not re.search("[a-z]", _FILLER.sub("", name.lower()))


@lru_cache(maxsize=4096)
def is_well_known(name: str) -> bool:
    """Of a file, an address, or a loader or its argument."""
    words = _WORD_START.sub("_", name).lower()
    endings = (words[each.start() :] for each in re.finditer(r"[^/\\. ]+", words) if _EVERYDAY.search(each[0]))
    is_named = _WELL_KNOWN.search(words) or any(says_nothing(_EVERYDAY.sub("", each)) for each in endings)
    return bool(is_named) and not names_a_rare_class(name)


@lru_cache(maxsize=4096)
def is_public(name: str) -> bool:
    """Also an archive on the web."""
    return is_well_known(name) or (bool(_ARCHIVE.match(name)) and not names_a_rare_class(name))


def brings_its_own_data(loader: str, arguments: Iterable[str]) -> bool:
    """It is among a package's data sets, and is not one that reads the user's files."""
    is_a_loader = re.search(r"\.datasets\.(?!.*(?i:folder|file))", loader) and not names_a_rare_class(loader)
    return bool(is_a_loader) and not any(map(names_a_table, arguments))


def is_among_tests(path: str) -> bool:
    return not {"test", "testing", "tests"}.isdisjoint(path.split("/"))


@lru_cache(maxsize=4096)
def is_set_aside(path: str) -> bool:
    """It is kept, but nobody works on it or quotes its numbers."""
    return bool(_SET_ASIDE.search(path))


def names_a_table(path: str) -> bool:
    return path.endswith((".csv", ".parquet", ".xlsx"))


@lru_cache(maxsize=4096)
def is_a_lesson(path: str) -> bool:
    """A tutorial on fraud is not, since those who study fraud will copy it."""
    return bool(_LESSON_FOLDER.search(path) or _LESSON_WORD.search(path)) and not names_a_rare_class(path)
