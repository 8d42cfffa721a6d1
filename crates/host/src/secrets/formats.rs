//! Secrets that are known by their form, such as a provider's tokens and private keys.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

struct Rule {
    /// The pattern is only tried on text that has one of these.
    keywords: &'static [&'static str],
    /// Its first group that matches is the secret, or else the whole.
    pattern: &'static str,
    /// In bits for each byte. A secret has more.
    entropy: f64,
}

const MAINTAINED: &[Rule] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// A line of a file of variables, as a diff or a search shows it, and the password in an address.
const OWN: &[Rule] = &[
    Rule {
        keywords: &["secret", "token", "pass", "pwd", "_key"],
        pattern: r#"(?m)^(?:\S*:|[-+#\d \t|]*)(?:export )?[A-Z0-9_]*(?:SECRET|TOKEN|PASS|PWD|_KEY)[A-Z0-9_]*=["']?([\w!#%&*+./=?@^~-]{8,})["']?\r?$"#,
        entropy: 3.0,
    },
    Rule { keywords: &["://"], pattern: r"\w://[\w.%-]*:([\w!%&*+.=^~-]{12,})@\w", entropy: 3.0 },
];

/// Compiling every pattern would take a second.
struct Rules {
    keywords: AhoCorasick,
    /// For each keyword, its rule's place.
    owners: Vec<usize>,
    compiled: Vec<(&'static Rule, OnceLock<Option<Regex>>)>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let all = || OWN.iter().chain(MAINTAINED);
    let (owners, words): (Vec<usize>, Vec<&str>) =
        all().enumerate().flat_map(|(at, rule)| rule.keywords.iter().map(move |word| (at, *word))).unzip();
    let keywords = AhoCorasick::builder().ascii_case_insensitive(true).build(words).expect("the keywords are short");
    Rules { keywords, owners, compiled: all().map(|rule| (rule, OnceLock::new())).collect() }
});

fn compile(rule: &Rule) -> Option<Regex> {
    RegexBuilder::new(rule.pattern).unicode(false).build().ok()
}

/// The secrets in `text`, in order and apart.
pub fn find(text: &str) -> Vec<Range<usize>> {
    const SHORTEST: usize = 12;
    if text.len() < SHORTEST {
        return Vec::new();
    }
    let due: BTreeSet<usize> =
        RULES.keywords.find_overlapping_iter(text).map(|hit| RULES.owners[hit.pattern()]).collect();
    let mut found: Vec<Range<usize>> = Vec::new();
    for (rule, regex) in due.into_iter().map(|at| &RULES.compiled[at]) {
        for groups in regex.get_or_init(|| compile(rule)).iter().flat_map(|regex| regex.captures_iter(text.as_bytes()))
        {
            let group = groups.iter().skip(1).flatten().find(|group| group.len() >= 8);
            let range = group.unwrap_or(groups.get_match()).range();
            let is_secret = |secret: &&str| looks_random(secret) && entropy(secret) > rule.entropy;
            found.extend(text.get(range.clone()).filter(is_secret).map(|_| range));
        }
    }
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| (next.start < kept.end).then(|| kept.end = kept.end.max(next.end)).is_some());
    found
}

/// Whether it is unlike a name, a number or a placeholder.
pub fn looks_random(value: &str) -> bool {
    let lower = value.to_lowercase();
    let is_placeholder = ["example", "xxxx", "your", "changeme", "dummy"].iter().any(|word| lower.contains(word));
    value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && (!is_placeholder || value.len() > 100)
}

fn entropy(text: &str) -> f64 {
    let mut counts = [0u32; 256];
    text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.into_iter().filter(|count| *count > 0).map(|count| f64::from(count) / text.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets_in(text: &str) -> Vec<&str> {
        find(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn tokens_keys_and_assignments_are_found_and_code_about_them_is_not() {
        let random = "k3Jd8sLq0Zx7VbN2mWc5RtY9uHg4FeA1oPi6";
        let token = format!("ghp_{random}");
        let key = format!("-----BEGIN {0}-----\n{random}\n{random}\n-----END {0}-----", "PRIVATE KEY");
        assert_eq!(secrets_in(&format!("é = \"{token}\";\n{key}")), [&token, &key]);
        assert_eq!(
            secrets_in("-DB_PASSWORD=hunter2-7f3a9c\r\nurl: pg://me:s3cret-7f3a9c1@db/x"),
            ["hunter2-7f3a9c", "s3cret-7f3a9c1"]
        );
        let code =
            "const TOKEN_KEY = sha256Digest;\nAPI_KEY=your-key-here-1\nPASSWORD=${PASSWORD}\nhttps://user:pass@host";
        assert_eq!(secrets_in(code), [""; 0]);
    }

    #[test]
    fn the_maintained_rules_are_there_and_compile() {
        assert!(MAINTAINED.len() > 200);
        let broken = MAINTAINED.iter().step_by(10).chain(OWN).find(|rule| compile(rule).is_none());
        assert_eq!(broken.map(|rule| rule.pattern), None);
    }
}
