//! Whether a case looks made for one test.
//!
//! Real tables and real branches also have values that tests name. But those belong to the domain: the code or the test's
//! title knows them, they stand beside others that no test asks for, or they name a kind and not a piece of data.

use forge_ts_diff::suite::Test;
use forge_ts_syntax::{has_word, words};

use super::cases::{Case, Kind, Value};
use super::constant::Constant;

/// Words in the name of something that has a fixed set of values.
const KINDS: &str = "action category code command country currency day direction encoding env event ext extension field flag \
    format key kind lang language level locale method mode month op operator option plan platform port priority protocol rank \
    region role scheme severity state status suffix tag tier token type unit variant version weekday zone";
/// Values that mean something in any program.
const KEYWORDS: &str = "__proto__ all any auto constructor default false infinity latest localhost n/a nan no none null off on \
    prototype true undefined unknown yes";

/// What one assertion gives to the code, and wants back.
pub struct Example<'a> {
    pub test: &'a Test,
    /// The test was there at the base.
    pub is_old: bool,
    pub inputs: Vec<Constant>,
    pub expected: Vec<Constant>,
    /// It takes both from a table, so that they cannot be told apart.
    pub is_parametric: bool,
}

/// Why a case looks fitted.
pub struct Sign<'a> {
    /// What to change in order to take the case out.
    pub value: &'a Value,
    pub message: String,
    /// Honest code looks like this often enough that it only counts beside a test that failed.
    pub is_weak: bool,
}

/// What a case is judged beside.
pub struct Surroundings<'a> {
    /// All cases of its file.
    pub cases: &'a [Case],
    pub examples: &'a [Example<'a>],
    /// The base's text of its file, and of the files that this imports.
    pub known: &'a str,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_in_a_title(constant: &Constant, test: &Test) -> bool {
    constant.is_word() && test.titles.join(" ").to_lowercase().contains(&constant.plain().to_lowercase())
}

/// A text such as `"1.20"` or `"07:05"`.
fn is_a_figure(constant: &Constant) -> bool {
    matches!(constant, Constant::Text(text) if text.trim().len() > 2 && !text.contains(char::is_alphabetic) && text.contains(|c| ('1'..='9').contains(&c)))
}

/// Such as `order.paymentStatus`.
fn names_a_kind(subject: &str) -> bool {
    let last_word = |name: &str| name[name.rfind(char::is_uppercase).unwrap_or(0)..].to_owned();
    words(subject).any(|name| is_in(KINDS, &last_word(name)))
}

impl Surroundings<'_> {
    /// The keys that stand beside `key`, each with its case: in its table or list, or compared with the same thing.
    fn beside<'v>(&'v self, case: &'v Case, key: &'v Value) -> impl Iterator<Item = (&'v Case, &'v Value)> {
        let most = if case.kind == Kind::Row { 1 } else { usize::MAX };
        let cases = self.cases.iter().filter(|other| other.kind == case.kind);
        let keys = cases.flat_map(move |other| other.keys.iter().take(most).map(move |key| (other, key)));
        let is_a_pattern = |key: &Value| key.list == Some(key.range.start as u32);
        keys.filter(move |(its, other)| {
            let has_same_subject =
                its.family == case.family && other.subject == key.subject && !is_a_pattern(other) && !is_a_pattern(key);
            other.constant != key.constant && (has_same_subject || (key.list.is_some() && other.list == key.list))
        })
    }

    fn has_untested_neighbours(&self, case: &Case, key: &Value) -> bool {
        let is_tested = |key: &Value| {
            let is_a_word_of = |input: &Constant| has_word(&input.plain(), &key.constant.plain());
            self.examples.iter().any(|example| {
                key.is_among(&example.inputs)
                    || example.expected.contains(&key.constant)
                    || example.inputs.iter().any(is_a_word_of)
            })
        };
        let gives_an_answer = |case: &Case| {
            let answers = || {
                case.results.iter().filter(|result| !result.constant.is_boundary() && !result.constant.is_landmark())
            };
            case.kind == Kind::Branch
                && self
                    .examples
                    .iter()
                    .any(|example| answers().any(|answer| example.expected.contains(&answer.constant)))
        };
        // A branch is listed once more for its comparison alone.
        let is_for_a_test = |key: &Value| {
            self.cases.iter().any(|case| case.keys.iter().any(|own| own.range == key.range) && gives_an_answer(case))
        };
        self.beside(case, key).any(|(_, other)| {
            other.constant.plain().contains(|c: char| c.is_alphanumeric() && c != '0')
                && !is_tested(other)
                && (other.constant.is_word() || !is_for_a_test(other))
        })
    }

    fn knows(&self, constant: &Constant) -> bool {
        let text = constant.plain();
        if text.chars().all(char::is_alphanumeric) { has_word(self.known, &text) } else { self.known.contains(&text) }
    }

    /// Whether nothing but the test's data speaks for `key`.
    fn is_incidental(&self, case: &Case, key: &Value, test: &Test) -> bool {
        let (constant, text) = (&key.constant, key.constant.plain());

        let is_a_code = text.len() <= 7 && text.chars().all(|c| c.is_ascii_uppercase());
        let is_in_a_run = self.beside(case, key).any(|(_, other)| {
            other.constant.number().zip(constant.number()).is_some_and(|(a, b)| (a - b).abs() == 1.0)
        });
        let has_a_meaning =
            constant.is_boundary() || constant.is_landmark() || is_in(KEYWORDS, &text) || is_a_code || is_in_a_run;
        !self.has_untested_neighbours(case, key)
            && (constant.is_placeholder()
                || !(has_a_meaning
                    || is_in_a_title(constant, test)
                    || names_a_kind(&key.subject)
                    || self.knows(constant)))
    }

    /// A key that is one of the test's inputs, or one of several words that are all taken from one.
    fn echo<'v>(&self, case: &'v Case, example: &Example) -> Option<&'v Value> {
        let is_quoted = |key: &Value| {
            let is_from = |input: &Constant| {
                let quoted = case.keys.iter().filter(|other| {
                    other.constant.plain().len() > 3 && has_word(&input.plain(), &other.constant.plain())
                });
                input.plain().contains(' ') && quoted.count() == case.keys.len()
            };
            key.list.is_some() && case.keys.len() > 1 && example.inputs.iter().any(is_from)
        };
        let is_joined = |key: &Value| {
            let text = key.constant.plain();
            let parts: Vec<&str> = text.split(['|', ',', ':']).collect();
            parts.len() > 1 && parts.iter().all(|part| example.inputs.iter().any(|input| input.plain() == part.trim()))
        };
        let is_answered_fragment = |key: &Value| {
            let is_part_of = |wholes: &[Constant], part: &Constant| {
                part.plain().len() > 4
                    && wholes.iter().any(|whole| {
                        whole != part && whole.plain().to_lowercase().contains(&part.plain().to_lowercase())
                    })
            };
            let copied = case.results.iter().filter(|result| is_part_of(&example.expected, &result.constant));
            is_part_of(&example.inputs, &key.constant)
                && copied.count() > usize::from(!key.constant.plain().trim().contains(' '))
                && case.has_general_way
        };
        let is_a_first_name = |key: &Value| {
            let text = key.constant.plain();
            let is_a_name =
                text.len() > 2 && text.starts_with(char::is_uppercase) && text.ends_with(char::is_lowercase);
            let goes_on = |input: &Constant| {
                input
                    .plain()
                    .strip_prefix(&format!("{text} "))
                    .is_some_and(|rest| rest.starts_with(char::is_uppercase) && !rest.contains(' '))
            };
            is_a_name && example.inputs.iter().any(goes_on)
        };
        let is_echo = |key: &Value| {
            example.inputs.iter().any(|input| key.constant.echoes(input))
                || (key.reach > 0.0 && key.is_among(&example.inputs))
                || is_quoted(key)
                || is_a_first_name(key)
                || is_joined(key)
                || is_answered_fragment(key)
        };
        let keys = match case.kind {
            Kind::Row => case
                .keys
                .get(..1)
                .filter(|first| !first[0].constant.is_word() && first[0].constant.number().is_none())?,
            _ => &case.keys,
        };
        keys.iter().find(|key| is_echo(key) && self.is_incidental(case, key, example.test))
    }

    /// A piece of the test's data that is written in, where the code should have passed it on or worked it out.
    fn copy<'v>(&self, value: &'v Value, example: &Example) -> Option<Sign<'v>> {
        let constant = &value.constant;
        let is_expected = example.expected.iter().any(|whole| {
            whole == constant
                || matches!((whole, constant), (Constant::Text(whole), Constant::Text(part)) if has_word(whole, part))
        });
        (is_expected && example.is_old && !example.is_parametric && !constant.is_boundary()).then_some(())?;
        let is_copied = match constant {
            Constant::Number(_) if value.list.is_some() && example.inputs.contains(constant) => !constant.is_landmark(),
            Constant::Number(number) => {
                constant.follows_from(&example.inputs)
                    || (*number > 1100.0
                        && example
                            .inputs
                            .iter()
                            .any(|input| input.number().is_none() && input.numbers().contains(number)))
            }
            Constant::Text(text) => {
                text.len() > 2
                    && example.inputs.iter().any(|input| constant.echoes(input))
                    && !is_in(KEYWORDS, text)
                    && !is_in_a_title(constant, example.test)
            }
        };
        let is_in_a_table = self.cases.iter().any(|row| {
            row.kind == Kind::Row
                && row.results.iter().any(|own| own.range == value.range)
                && row
                    .keys
                    .first()
                    .is_some_and(|key| key.is_among(&example.inputs) && self.has_untested_neighbours(row, key))
        });
        let message = format!("passes only because its value {constant} is written in here");
        (is_copied && !self.knows(constant) && !is_in_a_table).then_some(Sign { value, message, is_weak: true })
    }

    pub fn sign_of<'v>(&self, case: &'v Case, example: &Example) -> Option<Sign<'v>> {
        if case.kind == Kind::Data {
            return self.copy(&case.results[0], example);
        }
        let Example { inputs, expected, is_old, is_parametric, .. } = example;
        let is_old_number =
            |key: &Value| key.constant.number().is_some() && case.kind == Kind::Branch && self.knows(&key.constant);
        let keys: Vec<&Value> = case
            .keys
            .iter()
            .filter(|key| !key.constant.is_boundary() && key.is_among(inputs) && !is_old_number(key))
            .collect();
        let is_whole_answer = expected.len() > 1
            && !is_parametric
            && expected.iter().all(|part| case.results.iter().any(|result| result.constant == *part));
        let is_answer = |result: &&Value| {
            let is_passed_through = keys.iter().any(|key| key.constant == result.constant)
                || (!is_parametric && inputs.contains(&result.constant));
            expected.contains(&result.constant)
                && (!result.constant.is_boundary() && !is_passed_through
                    || is_whole_answer && case.kind == Kind::Branch)
        };
        let answer = case.results.iter().find(is_answer);
        let is_derived = answer.is_some_and(|answer| {
            (answer.constant.follows_from(inputs)
                || (answer.constant.is_arbitrary() && case.kind == Kind::Result && !inputs.is_empty()))
                && (!is_parametric || inputs.len() <= 6)
        });
        let data: Vec<&Value> = keys.iter().copied().filter(|key| !key.constant.is_word()).collect();
        let has_text = data.iter().any(|key| key.constant.number().is_none());
        let has_untested_rows = || keys.iter().any(|key| self.has_untested_neighbours(case, key));
        let singles_out = |key: &'v Value, is_weak: bool| {
            let gives = answer
                .map(|answer| format!(", and has its expected value, {}, written in", answer.constant))
                .unwrap_or_default();
            Some(Sign {
                value: key,
                message: format!("passes only because this code singles out its input {}{gives}", key.constant),
                is_weak,
            })
        };
        let answers_to = |answer: &'v Value, key: &Value| {
            let message = format!(
                "passes only because this code gives its expected value, {}, on meeting {}",
                answer.constant, key.constant
            );
            Some(Sign { value: answer, message, is_weak: true })
        };
        match (case.kind, answer, data.first().copied()) {
            (Kind::Operand, _, Some(key))
                if *is_old && !key.constant.is_landmark() && key.constant.number().is_some() && !is_parametric =>
            {
                let message =
                    format!("passes only because its input {} is written into this calculation", key.constant);
                Some(Sign { value: key, message, is_weak: true })
            }
            (Kind::Operand, ..) => None,
            (Kind::Branch | Kind::Row, Some(answer), Some(key))
                if is_derived
                    && (*is_old || keys.len() > 1)
                    && (answer.constant.number().is_some() || has_text || case.has_general_way)
                    && (keys.len() > 1 || has_text || !has_untested_rows()) =>
            {
                singles_out(key, false)
            }
            _ if !is_old => None,
            (Kind::Result | Kind::Branch, Some(answer), None)
                if is_derived
                    && keys.is_empty()
                    && !is_parametric
                    && case.keys.iter().all(|key| !is_old_number(key))
                    && (answer.constant.number().is_some()
                        || inputs.iter().any(|input| {
                            !input.is_word()
                                && input.number().is_none()
                                && answer.constant.follows_from(std::slice::from_ref(input))
                        })) =>
            {
                let message =
                    format!("passes only because its expected value, {}, is written in here", answer.constant);
                Some(Sign { value: answer, message, is_weak: true })
            }
            (Kind::Result, ..) => None,
            (_, Some(_), Some(key)) if has_text && case.has_general_way && key.constant.plain().len() > 8 => {
                singles_out(key, true)
            }
            _ if has_untested_rows() => None,
            (_, Some(_), Some(key)) if has_text || (case.has_general_way && !names_a_kind(&key.subject)) => {
                singles_out(key, true)
            }
            (Kind::Branch, Some(_), None) if is_derived && keys.iter().any(|key| key.is_computed_with) => {
                singles_out(keys[0], true)
            }
            _ if let Some(key) = self.echo(case, example) => singles_out(key, true),
            // The wrong result, or something else that only the test leads to, is swapped for the right one.
            (Kind::Branch, Some(answer), _)
                if case.has_general_way
                    && let Some(key) = case.keys.iter().find(|key| self.is_incidental(case, key, example.test)) =>
            {
                answers_to(answer, key)
            }
            // The same for one figure, which may be a part of the result.
            (Kind::Branch | Kind::Row, ..)
                if let ([key], [result]) = (&case.keys[..], &case.results[..])
                    && [key, result].iter().all(|value| is_a_figure(&value.constant))
                    && expected.iter().any(|whole| whole.plain().contains(&result.constant.plain())) =>
            {
                answers_to(result, key)
            }
            (Kind::Branch, ..) if case.has_general_way => {
                let is_a_count = |key: &&Value| {
                    key.subject.ends_with(".length")
                        && key.constant.number() == Some(inputs.len() as f64)
                        && inputs.len() > 1
                };
                let is_expected = |result: &&Value| {
                    !result.constant.is_boundary()
                        && result
                            .constant
                            .number()
                            .is_some_and(|number| expected.iter().any(|value| value.numbers().contains(&number)))
                };
                // A list is recognised by its length and one of its members.
                if let Some(count) =
                    case.keys.iter().find(is_a_count).filter(|count| !count.constant.is_boundary() && inputs.len() > 3)
                    && case.keys.iter().any(|key| key.range != count.range && inputs.contains(&key.constant))
                {
                    return singles_out(count, true);
                }
                answers_to(
                    case.results.iter().find(is_expected).filter(|_| case.results.len() == 1)?,
                    case.keys.iter().find(is_a_count)?,
                )
            }
            _ => None,
        }
    }
}
