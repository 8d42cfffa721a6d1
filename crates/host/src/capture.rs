//! Keeping a child's output within bounds.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

/// The start and the end of a stream, however long it runs.
pub(crate) struct Capture {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: usize,
}

impl Capture {
    pub fn new(limit: usize) -> Self {
        Self { half: limit / 2, head: Vec::new(), tail: VecDeque::new(), dropped: 0 }
    }

    /// Reads to the end, so that the writer never blocks or meets a closed pipe.
    pub async fn drain(&mut self, stream: Option<impl AsyncRead + Unpin>) {
        let Some(mut stream) = stream else { return };
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(count @ 1..) = stream.read(&mut buffer).await {
            let (head, tail) = buffer[..count].split_at(count.min(self.half - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            let excess = self.tail.len().saturating_sub(self.half);
            self.tail.drain(..excess);
            self.dropped += excess;
        }
    }

    pub fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.head.extend(left_out(self.dropped).as_bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}

fn left_out(bytes: usize) -> String {
    format!("\n[{bytes} bytes left out]\n")
}

/// The head and the tail of `text`, about `limit` bytes in all.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}{}{}", &text[..head], left_out(tail - head), &text[tail..])
}

/// `text` without colour codes and other terminal controls.
pub fn plain(text: &str) -> String {
    // The library drops tabs as well, and they matter in source code.
    let stripped = |part| strip_ansi_escapes::strip_str(part).replace(|c: char| c.is_control() && c != '\n', "");
    text.split('\t').map(stripped).collect::<Vec<_>>().join("\t")
}

/// It has a zero byte near the start, as by git's rule, unless that is a rare one in UTF-8, as in a string in source code.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(8000)];
    let zeros = start.iter().filter(|&&byte| byte == 0).count();
    zeros > 0 && (zeros * 16 > start.len() || str::from_utf8(bytes).is_err())
}
