"""The Hadoop classes that a configuration can name, and what stands for each here."""

from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.errors import JobError
from mrlab.lib.key_fields import KeyFieldOrder, KeyFieldPartitioner
from mrlab.lib.partitioners import TotalOrderPartitioner
from mrlab.writables import descending


def configured_partitioner(conf: Config) -> Any:
    name = _class_name(conf, config.PARTITIONER)
    if name in (None, "HashPartitioner"):
        return None
    if name == "TotalOrderPartitioner":
        return TotalOrderPartitioner()
    if name != "KeyFieldBasedPartitioner":
        raise _unknown(conf, config.PARTITIONER, "partitioner")
    options = str(conf.get(config.PARTITIONER_OPTIONS, ""))
    if config.PARTITIONER_FIELDS in conf:
        options = f"-k1,{conf.get_int(config.PARTITIONER_FIELDS, least=1)}"
    return KeyFieldPartitioner(options, conf[config.FIELD_SEPARATOR])


def configured_comparator(conf: Config, setting: str, keyword: str) -> Any:
    name = _class_name(conf, setting)
    if name is None:
        return None
    if name == "LongWritable$DecreasingComparator":
        return descending
    if name != "KeyFieldBasedComparator":
        raise _unknown(conf, setting, keyword)
    return KeyFieldOrder(str(conf.get(config.COMPARATOR_OPTIONS, "")), conf[config.FIELD_SEPARATOR])


def _class_name(conf: Config, setting: str) -> str | None:
    return str(conf[setting]).rpartition(".")[2] if setting in conf else None


def _unknown(conf: Config, setting: str, keyword: str) -> JobError:
    return JobError(
        f"{setting} names the Java class {conf[setting]}, which mrlab cannot run. "
        f"Write it in Python and pass mr.Job({keyword}=...)."
    )
