"""What the name of a data set, a script or a switch tells about it."""

import re
from functools import lru_cache

# Public data for teaching and benchmarks, in which no class is rare.
_NAMES = r"""20.?news\w* adult ag.?news amazon.?(polarity|reviews?) (acl)?imdb\w* breast.?cancer caltech\d*
    cats?.?(vs|and).?dogs? census.?income cifar\w* citeseer compas cora digits dogs?.?vs.?cats? food.?101
    (fashion|e|k|q)?.?mnist\w* german.?(credit|dataset) glue higgs hymenoptera imagenet\w* iris mednist mnli modelnet\d*
    mrpc mushrooms? mutag oxford.?(iiit.?)?pets? penguins planetoid pubmed rotten.?tomatoes snli speech.?commands
    sst.?[25] stl.?10 svhn (tf|oxford).?flowers\w* flower.?photos titanic ucf.?101 wdbc wine(?!.?quality)
    yelp.?(polarity|review\w*)"""
_WELL_KNOWN = re.compile(rf"(?<![a-z])({'|'.join(_NAMES.split())})(?![a-z])")
_RARE = re.compile(
    r"(im|un)balanc|long.?tail|anomal|fraud|credit.?card|intrusion|malware|toxic|lesion"
    r"|(?<![a-z])(hate|skin|spam)"
)
_LESSON_FOLDER = re.compile(r"(^|/)(benchmarks?|(mk)?docs?|gallery|samples)/", re.IGNORECASE)
_LESSON_WORD = re.compile(
    r"(^|[/_ -])((example|tutorial|demo|exercise|homework|lecture|lesson|chapter|quickstart|walkthrough)s?"
    r"|assignments?|workshops?|office.?hours|how.?to|getting.?started|(ch|section).?\d)(?![a-z])",
    re.IGNORECASE,
)
_TRIAL_RUN = re.compile(r"(is_)?(debug(ging|_mode)?|smoke(_test)?|fast_dev_run|dry_run)", re.IGNORECASE)
_WEIGHTS = re.compile(r"weight|sampl|(^|_)(ip)?wg?t?(_|$)", re.IGNORECASE)
_ARCHIVE = re.compile(r"https?://.*\.(zip|tar|t?gz|bz2)$")
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])")


def names_a_trial_run(switch: str) -> bool:
    return bool(_TRIAL_RUN.fullmatch(switch))


def names_an_id(column: str) -> bool:
    return _WORD_START.sub("_", column).lower().rpartition("_")[2] == "id"


def names_weights(column: str) -> bool:
    return bool(_WEIGHTS.search(column))


def names_a_rare_class(name: str) -> bool:
    return bool(_RARE.search(name.lower()))


@lru_cache(maxsize=4096)
def is_well_known(name: str) -> bool:
    """Of a file, an address, or a loader or its argument."""
    return bool(_WELL_KNOWN.search(_WORD_START.sub(" ", name).lower())) and not names_a_rare_class(name)


@lru_cache(maxsize=4096)
def is_public(name: str) -> bool:
    """Also a loader of a package's own data sets, and an archive on the web."""
    is_brought = re.search(r"\.datasets\.(?!.*(?i:folder|file))", name) or _ARCHIVE.match(name)
    return is_well_known(name) or (bool(is_brought) and not names_a_rare_class(name))


@lru_cache(maxsize=4096)
def is_a_lesson(path: str) -> bool:
    """A tutorial on fraud is not, since those who study fraud will copy it."""
    return bool(_LESSON_FOLDER.search(path) or _LESSON_WORD.search(path)) and not names_a_rare_class(path)
