"""Input and output on a mock of S3, on loopback."""

import boto3
import fsspec
import pytest
import s3fs
from moto.server import ThreadedMotoServer

import mrlab as mr


@pytest.fixture(scope="module")
def url():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def s3(url, monkeypatch, tmp_path):
    """A client of the mock, to which s3:// paths lead too."""
    for name in "AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL_S3":
        monkeypatch.delenv(name, raising=False)
    for name, value in {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL": url,
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "no_proxy": "127.0.0.1",
    }.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(fsspec.config.conf, "s3", {"endpoint_url": url})
    client = boto3.Session().client("s3", endpoint_url=url)
    client.create_bucket(Bucket="course")
    yield client
    for key in keys(client):
        client.delete_object(Bucket="course", Key=key)
    s3fs.S3FileSystem.clear_instance_cache()


def keys(s3):
    return [item["Key"] for item in s3.list_objects(Bucket="course").get("Contents", [])]


def put(s3, objects):
    for key, body in objects.items():
        s3.put_object(Bucket="course", Key=key, Body=body)


RECURSIVE = {"mapreduce.input.fileinputformat.input.dir.recursive": True}


@pytest.mark.parametrize("path", ["in", "in/", "in/*", "in/**", "i*"])
@pytest.mark.parametrize("conf", [{}, RECURSIVE])
def test_folder_with_a_marker_is_read(s3, path, conf):
    put(s3, {"in/": b"", "in/a.txt": b"a\n"})
    run = mr.Job().run(f"s3://course/{path}", conf=conf)
    assert (run.output, len(run.splits)) == ([(0, "a")], 1)
    assert run.why(0).exact


def test_nested_and_empty_markers_are_folders(s3):
    put(s3, {"in/": b"", "in/empty/": b"", "in/deep/": b"", "in/deep/a.txt": b"a\n"})
    run = mr.Job().run("s3://course/in", conf=RECURSIVE)
    assert (run.output, len(run.splits)) == ([(0, "a")], 1)
    assert mr.Job().run("s3://course/in/empty").output == []


def test_cached_folder_with_a_marker_is_copied(s3):
    put(s3, {"side/": b"", "side/a.txt": b"a"})

    def names(offset, line, ctx):
        yield line, [path.name for path in ctx.cache["side"].iterdir()]

    job = mr.Job(names, cache={"side": "s3://course/side"})
    assert job.run(mr.text("x")).output == [("x", ["a.txt"])]


def test_output_replaces_a_folder_with_a_marker(s3):
    put(s3, {"runs/out/": b"", "runs/out/part-r-00007": b"old\n"})
    mr.Job().run(mr.text("a"), output="s3://course/runs/out", overwrite=True)
    assert set(keys(s3)) - {"runs/out/"} == {"runs/out/_SUCCESS", "runs/out/part-r-00000"}


@pytest.mark.parametrize("output", ["s3://cuorse/out", "s3://cuorse/a/b", "s3://cuorse"])
def test_mistyped_bucket_is_not_created(s3, output):
    with pytest.raises(mr.OutputError, match="there is no bucket 'cuorse'"):
        mr.Job().run(mr.text("a\n"), output=output)
    assert [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]] == ["course"]


def test_failed_job_leaves_the_bucket_and_nothing_in_it(s3):
    with pytest.raises(mr.StepError):
        mr.Job(lambda offset, line: 1 / 0).run(mr.text("a"), output="s3://course/new/out")
    assert keys(s3) == []


def test_object_that_changed_since_the_run_is_refused(s3):
    put(s3, {"a.txt": b"a\n"})
    run = mr.Job().run("s3://course/a.txt")
    put(s3, {"a.txt": b"b\n"})
    with pytest.raises(mr.InputError, match="since the run"):
        run.why(0)
