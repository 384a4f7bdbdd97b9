"""Clients of object stores, and other ways to copy a file."""

from imbal_audit.interpret.catalog import Entry, Library, Type
from imbal_audit.semantics.stores.buckets import Remote
from imbal_audit.semantics.stores.files import Copy

_S3, _PUT, _GET = Remote("s3"), Remote("s3", "upload"), Remote("s3", "download")
_S3_OBJECT = Type(
    "boto3.s3.Object",
    "handle",
    [
        Entry("put upload_file upload_fileobj", _PUT, "Body|Filename|Fileobj:path"),
        Entry("download_file download_fileobj", _GET, "Filename|Fileobj:path"),
        Entry("get", Remote("s3", "respond")),
    ],
)
_S3_BUCKET = Type(
    "boto3.s3.Bucket",
    "handle",
    [
        Entry("Object", _S3, "key", _S3_OBJECT.name),
        Entry("put_object upload_file upload_fileobj", _PUT, "Body|Filename|Fileobj:path Key:key"),
        Entry("download_file download_fileobj", _GET, "Key:key Filename|Fileobj:path"),
    ],
)
# A client is made in many ways and passed around, so any unknown object with these methods is taken for one.
_S3_CLIENT = Type(
    "boto3.s3.Client",
    "array",
    [
        Entry("Bucket", _S3, "name:bucket", _S3_BUCKET.name),
        Entry("Object", _S3, "bucket_name:bucket key", _S3_OBJECT.name),
        Entry("upload_file upload_fileobj", _PUT, "Filename|Fileobj:path Bucket:bucket Key:key"),
        Entry("download_file download_fileobj", _GET, "Bucket:bucket Key:key Filename|Fileobj:path"),
        Entry("fput_object put_object", _PUT, "Bucket|bucket_name:bucket Key|object_name:key Body|data|file_path:path"),
        Entry("fget_object", _GET, "bucket_name:bucket object_name:key file_path:path"),
        Entry("get_object", Remote("s3", "respond"), "* Bucket:bucket Key:key"),
    ],
)
_BLOB = Type(
    "google_cloud_storage.Blob",
    "handle",
    [
        Entry(
            "upload_from_file upload_from_filename upload_from_string",
            Remote("gs", "upload"),
            "data|file_obj|filename:path",
        ),
        Entry("download_to_file download_to_filename", Remote("gs", "download"), "file_obj|filename:path"),
        Entry("download_as_bytes download_as_string download_as_text open", Remote("gs", "open")),
    ],
)
_NAME_BLOB = Entry("blob get_blob", Remote("gs"), "blob_name:key", _BLOB.name)
_GCS_BUCKET = Type("google_cloud_storage.Bucket", "handle", [_NAME_BLOB])
_GCS_CLIENT = Type(
    "google_cloud_storage.Client",
    "array",
    [Entry("bucket get_bucket", Remote("gs"), "bucket_name|bucket_or_name:bucket", _GCS_BUCKET.name), _NAME_BLOB],
)
LIBRARIES = [
    Library("boto3 minio", [], [_S3_CLIENT, _S3_BUCKET, _S3_OBJECT], offers="steps"),
    Library("google.cloud", [], [_GCS_CLIENT, _GCS_BUCKET, _BLOB], offers="steps"),
    Library("shutil", [Entry("copy copy2 copyfile copytree move", Copy(), "src:other dst:path")]),
    Library("urllib", [Entry("urlretrieve", Copy(), "url:other filename:path")]),
]
