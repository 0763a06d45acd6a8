"""Each function here returns the path of some real data, which is downloaded once.

When the data cannot be had, they raise a `DataError`. With `offline="stand-in"` they return
generated data of the same layout instead, and say so.

>>> import mrlab as mr
>>> mr.Job().run(mr.datasets.kmeans(offline="stand-in")).counters["Map input records"]
300
"""

from pathlib import Path

from mrlab.datasets.fetch import obtain
from mrlab.datasets.registry import data_file, data_set
from mrlab.datasets.stand_ins import stand_in_folder
from mrlab.errors import DataError
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.formats.files import STAND_IN_FOLDER

__all__ = [
    "file",
    "flatland",
    "forum",
    "is_stand_in",
    "kmeans",
    "labelled",
    "matrix",
    "milan",
    "movielens",
    "pagecounts",
    "tweets",
]


def flatland(offline: str = "error") -> Path:
    """Return Edwin A. Abbott's novel, in UTF-8 with a byte-order mark and CRLF line ends.

    >>> "Spaceland" in flatland().read_text(encoding="utf-8")
    True
    """
    return _path("flatland/pg201.txt", offline)


def milan(offline: str = "error") -> Path:
    """Return Milan's daily temperatures from 2000 to 2013, as lines `DDMMYYYY,min,max`.

    >>> from mrlab.examples.means import monthly_mean
    >>> len(monthly_mean.run(milan()).output)
    168
    """
    return _path("milan/milano_temps.csv", offline)


def kmeans(offline: str = "error") -> Path:
    """Return 300 points around three centres, as lines `x y`.

    >>> from mrlab.examples.kmeans import read_points
    >>> len(read_points.run(kmeans()).output)
    300
    """
    return _path("kmeans/points.dat", offline)


def movielens(offline: str = "error") -> Path:
    """Return a folder with `ratings.csv` and `movies.csv`, and their terms in `README.txt`.

    >>> (movielens() / "ratings.csv").exists()
    True
    """
    return _path("movielens", offline)


def matrix(name: str = "olm1000", offline: str = "error") -> Path:
    """Return a sparse Matrix Market file: "olm1000", or the small symmetric "LFAT5".

    >>> matrix("LFAT5").name
    'LFAT5.mtx'
    """
    return _path(f"matrices/{name}.mtx", offline)


def pagecounts(offline: str = "error") -> Path:
    """Return a folder of 24 hourly gzip files, with lines `project title requests bytes`.

    >>> len(list(pagecounts().glob("*.gz")))
    24
    """
    return _path("pagecounts", offline)


def forum() -> Path:
    """Generate a folder with `forum_users.tsv` and `forum_node.tsv`, all fields quoted.

    >>> (forum() / "forum_users.tsv").exists()
    True
    """
    return stand_in_folder("forum") / "forum"


def tweets() -> Path:
    """Generate a folder of files with a tweet per line, mostly French and Dutch.

    >>> tweets().is_dir()
    True
    """
    return stand_in_folder("tweets") / "tweets"


def file(path: str) -> Path:
    """Return any file of the registry, such as the published result "flatland/top20.tsv".

    >>> len(file("flatland/top20.tsv").read_text(encoding="utf-8").splitlines())
    20
    """
    with EngineFramesHidden():
        return obtain([data_file(path)]) / path


def is_stand_in(path: Path) -> bool:
    """Say whether this is generated data, for which the published figures do not hold.

    >>> is_stand_in(tweets())
    True
    """
    return STAND_IN_FOLDER in Path(path).parts


def labelled(path: Path, name: str) -> str:
    """Return `name` for a title, with a warning if the data is a stand-in.

    >>> labelled(Path("pg201.txt"), "Flatland")
    'Flatland'
    """
    return f"a generated stand-in for {name}" if is_stand_in(path) else name


def _path(path: str, offline: str) -> Path:
    with EngineFramesHidden():
        if offline not in ("error", "stand-in"):
            raise DataError(f'offline must be "error" or "stand-in", not {brief(offline)}.')
        name = path.partition("/")[0]
        files = data_set(name).files if path == name else [data_file(path)]
        try:
            return obtain(files) / path
        except DataError as error:
            if offline == "error":
                remedy = 'To go on with generated data instead, pass offline="stand-in".'
                raise DataError(f"{error}\n{remedy}") from None
            print(f"Using a generated STAND-IN for {name}, so figures will differ. {error}")
        return stand_in_folder(name) / path
