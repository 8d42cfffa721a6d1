use forge_hashline::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn edit(file: &[u8], ops: &str) -> Result<Vec<u8>, EditError> {
    apply(&Document::new(file), &parse_ops(ops)?)
}

fn edited(file: &str, ops: &str) -> String {
    String::from_utf8(edit(file.as_bytes(), ops).unwrap()).unwrap()
}

fn replaced(file: &str, old: &str, new: &str) -> Result<String, EditError> {
    replace_once(&Document::new(file.as_bytes()), old, new).map(|bytes| String::from_utf8(bytes).unwrap())
}

fn stale(then: &str, now: &str, ops: &str) -> Result<String, EditError> {
    let now = Document::new(now.as_bytes());
    let ops = relocate(&Document::new(then.as_bytes()), &now, &parse_ops(ops)?)?;
    Ok(String::from_utf8(apply(&now, &ops)?).unwrap())
}

#[test]
fn every_op_counts_lines_as_they_were_before_the_call() {
    let ops = "insert before 1:\n+top\nREPLACE 2..3\n+x\ndelete 4\ninsert after 5:\n+end\n\n+last";
    assert_eq!(edited("a\nb\nc\nd\ne\n", ops), "top\na\nx\ne\nend\n\nlast\n");
}

#[test]
fn insertions_at_one_gap_and_beside_a_replacement_keep_their_sides() {
    assert_eq!(edited("a\nb\n", "replace 2:\n+B\ninsert before 2:\n+y\ninsert after 1:\n+x"), "a\nx\ny\nB\n");
}

#[test]
fn an_empty_file_takes_an_insertion() {
    for ops in ["insert before 1:\n+a", "insert after 0:\n+a", "insert after 1:\n+a"] {
        assert_eq!(edited("", ops), "a\n");
    }
}

#[test]
fn faulty_ops_are_named() {
    let fault = |ops| edit(b"a\nb\nc\n", ops).unwrap_err().to_string();
    assert!(fault("replace 1..2:\n+x\ndelete 2..3").contains("`replace 1..2` and `delete 2..3` overlap"));
    assert!(fault("delete 1..3\ninsert after 1:\n+x").contains("overlap"));
    assert!(fault("replace 4:\n+x").contains("has 3 lines"));
    assert!(fault("replace 2..1:\n+x").contains("not a valid range"));
    assert!(fault("replace 1:").contains("has no body"));
    assert!(fault("delete 1\n+x").contains("takes no body"));
    assert!(fault("replace 1:\nx").contains("line 2 of `ops`"));
    assert!(fault(" \n").contains("holds no op"));
}

#[test]
fn mixed_line_ends_and_a_missing_final_one_survive() {
    assert_eq!(edited("a\r\nb\nc", "replace 2:\n+x\n+y"), "a\r\nx\ny\nc");
    assert_eq!(edited("a\r\nb", "insert after 2:\n+c"), "a\r\nb\r\nc");
    assert_eq!(replaced("a\r\nb\nc", "a\nb\nc", "a\nb\nC").unwrap(), "a\r\nb\nC");
    assert_eq!(replaced("a\r\nb\r\n", "a\nb", "x\ny\nz").unwrap(), "x\r\ny\r\nz\r\n");
}

#[test]
fn a_byte_order_mark_is_hidden_and_kept() {
    let file = "\u{feff}a\n\tb\n";
    assert_eq!(numbered(&Document::new(file.as_bytes()), 0..9, 99).0, "1:a\n2:\tb\n");
    assert_eq!(edited(file, "replace 1:\n+x"), "\u{feff}x\n\tb\n");
    assert_eq!(rewrite(&Document::new(file.as_bytes()), "new\n").unwrap(), "\u{feff}new\n".as_bytes());
}

#[test]
fn bytes_that_are_not_utf8_are_kept_or_the_edit_is_refused() {
    let file = b"a\ncaf\xE9 = 1\n";
    assert_eq!(edit(file, "replace 1..2:\n+x\n+caf\u{fffd} = 1").unwrap(), b"x\ncaf\xE9 = 1\n");
    assert_eq!(edit(file, "replace 2:\n+caf\u{fffd} = 2"), Err(EditError::Lossy(2)));
    assert_eq!(replace_once(&Document::new(file), "= 1", "= 2").unwrap(), b"a\ncaf\xE9 = 2\n");
    assert_eq!(rewrite(&Document::new(file), "b\ncaf\u{fffd} = 1\n").unwrap(), b"b\ncaf\xE9 = 1\n");
}

#[test]
fn dollar_signs_are_plain_text() {
    assert_eq!(replaced("a = 1;\n", "1", "\"$& $$ ${n}\"").unwrap(), "a = \"$& $$ ${n}\";\n");
}

#[test]
fn a_body_line_equal_to_its_neighbour_is_not_dropped() {
    assert_eq!(edited("{\n{ x\n}\n", "replace 2:\n+{ y\n+}"), "{\n{ y\n}\n}\n");
}

#[test]
fn pasted_line_numbers_are_stripped_but_numeric_keys_are_not() {
    assert_eq!(edited("a\nb\nc\n", "replace 2..3:\n+2:x\n+3:y"), "a\nx\ny\n");
    assert_eq!(edited("a\nb\n", "replace 2:\n+404: \"gone\","), "a\n404: \"gone\",\n");
    assert_eq!(edited("1: \"a\",\n2: \"b\",\n", "replace 2:\n+2: \"c\","), "1: \"a\",\n2: \"c\",\n");
    assert_eq!(replaced("a\nb\nb\n", "3:b", "3:c").unwrap(), "a\nb\nc\n");
    assert_eq!(rewrite(&Document::new(b"a\n"), "¶f#ABC\n1:x\n2:y\n").unwrap(), b"x\ny\n");
}

#[test]
fn old_text_must_match_once() {
    assert_eq!(replaced("x\ny\nx\n", "x", "z"), Err(EditError::ManyMatches { count: 2, lines: "1, 3".into() }));
    assert!(matches!(replaced("aaa", "aa", "b"), Err(EditError::ManyMatches { count: 2, .. })));
    let missed = replaced("let a;\nconst total = sum(lines);\n", "const total = sum(line)", "");
    assert_eq!(missed, Err(EditError::NoMatch { closest: Some(1..2) }));
}

#[test]
fn a_stale_edit_follows_its_unchanged_lines() {
    assert_eq!(stale("a\nb\n", "new\na\nb\n", "replace 2:\n+B").unwrap(), "new\na\nB\n");
    assert_eq!(stale("f\n}\ng\n}\n", "new\nf\n}\ng\n}\n", "insert after 4:\n+h").unwrap(), "new\nf\n}\ng\n}\nh\n");
}

#[test]
fn a_stale_edit_of_changed_or_ambiguous_lines_is_refused() {
    assert!(stale("a\nb\n", "a\nB\n", "delete 2").unwrap_err().to_string().contains("were changed too"));
    assert!(stale("a\nb\n", "a\nb\na\nb\n", "delete 2").unwrap_err().to_string().contains("more than one place"));
    // The twin that is left is not the line that was meant.
    assert!(stale("f\nx\ng\nx\n", "f\nx\ng\ny\n", "delete 4").is_err());
}

#[test]
fn a_new_hash_with_old_numbers_is_noticed() {
    let then = Document::new(b"let first = 1;\nreturn sum(lines);\n");
    let now = Document::new(b"// note\nlet first = 1;\nreturn sum(lines);\n");
    let suspect = |ops, shown| uses_earlier_numbers(&then, &now, &parse_ops(ops).unwrap()[0], shown);
    assert!(suspect("replace 2:\n+return sum(lines) * 2;", true));
    assert!(!suspect("replace 2:\n+let first = 2;", false));
    assert!(!suspect("replace 3:\n+return sum(lines) * 2;", false));
    assert!(suspect("delete 2", false) && !suspect("delete 2", true));
}

/// Lines of arbitrary bytes, each with its own line end.
fn lines() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let byte = prop::sample::select(b"ab \t}\xE9\xC3".to_vec());
    let line = (prop::collection::vec(byte, 0..4), prop::sample::select(vec!["\n", "\r\n"]));
    prop::collection::vec(line.prop_map(|(text, end)| [text, end.into()].concat()), 1..12)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn bytes_outside_the_range_never_change(lines in lines(), a in 0..12usize, b in 0..12usize, body in "[xy]{1,3}") {
        let (a, b) = (a % lines.len(), b % lines.len());
        let (first, last) = (a.min(b), a.max(b));
        let after = edit(&lines.concat(), &format!("replace {}..{}:\n+{body}", first + 1, last + 1)).unwrap();
        let middle = after.strip_prefix(&lines[..first].concat()[..]).unwrap();
        let middle = middle.strip_suffix(&lines[last + 1..].concat()[..]).unwrap();
        prop_assert_eq!(middle.trim_ascii_end(), body.as_bytes());
    }

    #[test]
    fn writing_back_what_was_shown_changes_nothing(lines in lines()) {
        let file = lines.concat();
        let document = Document::new(&file);
        prop_assert_eq!(rewrite(&document, &(document.texts().join("\n") + "\n")).unwrap(), file);
    }

    #[test]
    fn replacing_agrees_with_plain_text_replacement(file in "[ab\n]{1,20}", old in "[ab\n]{1,5}", new in "[ax\n]{0,5}") {
        prop_assume!(file.contains('\n'));
        if file.find(&old).is_some() && file.find(&old) == file.rfind(&old) {
            let windows = |text: &str| text.replace('\n', "\r\n");
            prop_assert_eq!(replaced(&windows(&file), &old, &new).unwrap(), windows(&file.replace(&old, &new)));
        }
    }

    #[test]
    fn no_input_panics(lines in lines(), ops in "((replace|delete|insert (before|after)) [0-9]{1,2}(\\.\\.[0-9])?:?\n(\\+[a1:]{0,3}\n){0,2}){0,3}", old in "[a1:\n ]{0,5}") {
        let file = lines.concat();
        let (document, other) = (Document::new(&file), Document::new(&file[file.len() / 2..]));
        let _ = replace_once(&document, &old, &ops);
        if let Ok(ops) = parse_ops(&ops) {
            let _ = apply(&document, &ops);
            let _ = relocate(&other, &document, &ops).map(|ops| apply(&document, &ops));
            prop_assert!(!uses_earlier_numbers(&document, &document, &ops[0], false));
        }
    }
}
