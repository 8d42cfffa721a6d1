//! From byte offsets to lines and columns.

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<u32>,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect() }
    }

    /// The line and the UTF-16 column of an offset, both counted from 1.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.starts.partition_point(|start| *start <= offset);
        let before = self.text.get(self.starts[line - 1] as usize..offset as usize).unwrap_or_default();
        (line as u32, before.encode_utf16().count() as u32 + 1)
    }

    pub fn line_at(&self, offset: u32) -> &'a str {
        let rest = &self.text[self.starts[self.starts.partition_point(|start| *start <= offset) - 1] as usize..];
        rest[..rest.floor_char_boundary(400)].lines().next().unwrap_or_default()
    }
}

/// The line and the UTF-16 column of a byte offset, both counted from 1.
pub fn position(text: &str, offset: usize) -> (u32, u32) {
    Lines::of(text).position(text.floor_char_boundary(offset) as u32)
}
