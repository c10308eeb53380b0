//! The container, read and written from its description in the docs.

pub struct Chunk {
    pub name: [u8; 4],
    pub number: u64,
    /// Unpacked.
    pub body: Vec<u8>,
    /// Its bytes in the file.
    pub range: std::ops::Range<usize>,
}

pub fn chunks(file: &[u8]) -> Vec<Chunk> {
    let (mut all, mut at) = (Vec::new(), 8);
    while at < file.len() {
        let length = u32::from_le_bytes(*file[at + 4..].first_chunk().unwrap()) as usize;
        let (packing, body) = file[at + 20..][..length].split_first().unwrap();
        let body = if *packing == 1 {
            miniz_oxide::inflate::decompress_to_vec(body).unwrap()
        } else {
            body.into()
        };
        let (name, number) = (
            *file[at..].first_chunk().unwrap(),
            u64::from_le_bytes(*file[at + 8..].first_chunk().unwrap()),
        );
        all.push(Chunk { name, number, body, range: at..at + 28 + length });
        at += 28 + length;
    }
    all
}

/// `body` begins with the byte that says how it is packed.
pub fn seal(chunk: &Chunk, body: &[u8]) -> Vec<u8> {
    let head =
        [&chunk.name[..], &(body.len() as u32).to_le_bytes(), &chunk.number.to_le_bytes()].concat();
    [&head, &blake3::hash(&head).as_bytes()[..4], body, &blake3::hash(body).as_bytes()[..8]]
        .concat()
}

pub fn sealed(magic: &[u8], chunks: &[Chunk]) -> Vec<u8> {
    let plain = |chunk: &Chunk| seal(chunk, &[&[0], &chunk.body[..]].concat());
    magic[..8].iter().copied().chain(chunks.iter().flat_map(plain)).collect()
}
