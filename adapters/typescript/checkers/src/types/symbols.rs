//! Asking a warm compiler about the symbol at a place.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use forge_ts_tools::RpcError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::server::{Program, Server};

/// Positions are in UTF-16 units, as the compilers count them.
#[derive(Deserialize)]
pub struct Extent {
    pub file: String,
    pub start: u32,
    pub end: u32,
}

impl Server {
    /// Where the symbol is declared, behind any imports.
    pub async fn declarations(&self, program: &Program, file: &str, position: u32) -> Result<Vec<Extent>, RpcError> {
        const ALIAS: u64 = 1 << 21;
        let place = json!({"file": file, "position": position});
        if !self.is_native() {
            return self.call(program, "findDeclarations", place).await;
        }
        let mut symbol: Value = self.call(program, "getSymbolAtPosition", place).await?;
        if symbol["flags"].as_u64().is_some_and(|flags| flags & ALIAS != 0) {
            symbol = self.call(program, "getAliasedSymbol", json!({"symbol": symbol["reference"]})).await?;
        }
        self.extents(program, symbol["declarations"].as_array().into_iter().flatten()).await
    }

    /// Every mention of it, with its declarations.
    pub async fn references(&self, program: &Program, file: &str, position: u32) -> Result<Vec<Extent>, RpcError> {
        if !self.is_native() {
            return self.call(program, "findReferences", json!({"file": file, "position": position})).await;
        }
        let node = self.nodes(program, file).await?.innermost(position).ok_or_else(not_understood)?;
        let found: Option<Vec<Value>> =
            self.call(program, "getReferencedSymbolsForNode", json!({"node": node, "position": position})).await?;
        let handles = found.iter().flatten().flat_map(|entry| entry["references"].as_array()).flatten();
        self.extents(program, handles.collect::<Vec<_>>()).await
    }

    pub async fn type_at(&self, program: &Program, file: &str, position: u32) -> Result<String, RpcError> {
        /// `NoTruncation`, `UseAliasDefinedOutsideCurrentScope` and `InTypeAlias`.
        const FLAGS: u32 = 1 | 1 << 14 | 1 << 23;
        let place = json!({"file": file, "position": position});
        if !self.is_native() {
            return self
                .call(program, "describeType", json!({"file": file, "position": position, "flags": FLAGS}))
                .await;
        }
        let found: Value = self.call(program, "getTypeAtPosition", place).await?;
        self.call(program, "typeToString", json!({"type": found["id"], "flags": FLAGS})).await
    }

    /// A handle reads `index.kind.#file-id.path`.
    async fn extents(
        &self,
        program: &Program,
        handles: impl IntoIterator<Item = &Value>,
    ) -> Result<Vec<Extent>, RpcError> {
        let (mut files, mut extents) = (HashMap::new(), Vec::new());
        for handle in handles.into_iter().collect::<Vec<_>>() {
            let parts: Vec<&str> = handle.as_str().unwrap_or_default().splitn(4, '.').collect();
            let [index, _, _, file] = parts[..] else { return Err(not_understood()) };
            if !files.contains_key(file) {
                files.insert(file, self.nodes(program, file).await?);
            }
            let [_, start, end] =
                index.parse().ok().and_then(|index| files[file].node(index)).ok_or_else(not_understood)?;
            extents.push(Extent { file: file.into(), start, end });
        }
        Ok(extents)
    }

    async fn nodes(&self, program: &Program, file: &str) -> Result<Nodes, RpcError> {
        let answer: Value = self.call(program, "getSourceFile", json!({"file": file})).await?;
        BASE64_STANDARD.decode(answer["data"].as_str().unwrap_or_default()).map(Nodes).map_err(|_| not_understood())
    }
}

fn not_understood() -> RpcError {
    RpcError("this version encodes its syntax trees in a way that forge does not know".into())
}

/// A file's syntax tree as TypeScript 7 sends it. The layout is in `dist/api/node/protocol.js` of its package.
struct Nodes(Vec<u8>);

impl Nodes {
    const TABLE_OFFSET: usize = 40;
    const FILE_ID: usize = 44;
    const NODE_LENGTH: usize = 28;
    const LIST: u32 = u32::MAX;

    fn bytes<const N: usize>(&self, at: usize) -> Option<[u8; N]> {
        self.0.get(at..)?.first_chunk().copied()
    }

    /// Its kind, its start before any trivia, and its end.
    fn node(&self, index: usize) -> Option<[u32; 3]> {
        let word = |at| self.bytes(at).map(u32::from_le_bytes);
        let at = word(Self::TABLE_OFFSET)? as usize + index * Self::NODE_LENGTH;
        Some([word(at)?, word(at + 4)?, word(at + 8)?])
    }

    /// The handle of the identifier at `position`.
    fn innermost(&self, position: u32) -> Option<String> {
        let nodes = (0..).map_while(|index| Some((index, self.node(index)?)));
        let around = nodes.filter(|(_, [kind, start, end])| *kind != Self::LIST && (*start..*end).contains(&position));
        let (index, _) = around.max_by_key(|(index, [_, start, end])| (std::cmp::Reverse(end - start), *index))?;
        Some(format!("{index}.#{}", u64::from_le_bytes(self.bytes(Self::FILE_ID)?)))
    }
}
