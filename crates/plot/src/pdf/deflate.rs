/// zlib's default.
const LEVEL: u8 = 6;

/// The bytes of a stream whose filter is `FlateDecode`.
pub(super) fn deflated(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, LEVEL)
}
