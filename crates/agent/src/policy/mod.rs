//! What a model may do, as one pure decision.

pub(crate) mod commands;
mod rules;

use forge_config::{ActionKind, Mode, Rule};
use forge_seam::OWN_FOLDER;

pub use rules::{Subject, may_cover, permit};

#[derive(Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    Ask(Reason),
    Deny(String),
}

/// Why the user is asked.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Reason {
    #[strum(to_string = "there is no sandbox")]
    NoSandbox,
    #[strum(to_string = "an install gets the network and runs the packages' scripts")]
    Install,
    #[strum(to_string = "the tool may change things outside the sandbox")]
    ExternalTool,
    #[strum(to_string = "the mode is `ask`")]
    AskMode,
    #[strum(to_string = "the policy asks about `{0}`")]
    Rule(String),
    #[strum(to_string = "the policy restricts some programs, and only running this line would show which it starts")]
    OpaqueCommand,
    #[strum(to_string = "{0} holds the user's plans and settings")]
    OwnFolder(&'static str),
    #[strum(to_string = "a hook says: {0}")]
    Hook(String),
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub mode: Mode,
    pub deny: Vec<Rule>,
    pub ask: Vec<Rule>,
    pub allow: Vec<Rule>,
    /// Commands run in a sandbox of full strength.
    pub is_sandboxed: bool,
    /// Someone is there to answer.
    pub is_attended: bool,
    /// The stack's programs that run code which is given on the command line.
    pub interpreters: &'static [&'static str],
}

impl Policy {
    pub fn decide(&self, kind: ActionKind, subject: Subject) -> Decision {
        let is_command = matches!(kind, ActionKind::Shell | ActionKind::Install);
        let only_reads = kind == ActionKind::Read || matches!(subject, Subject::Tool { is_read_only: true, .. });
        if self.mode == Mode::Plan && !only_reads && !(kind == ActionKind::Shell && self.is_sandboxed) {
            return Decision::Deny("nothing may change in plan mode".into());
        }
        if let Some(decision) = self.by_rule(kind, subject) {
            return decision;
        }
        let has_permission = self.allow.iter().any(Rule::is_about_commands);

        match (self.mode, kind) {
            (Mode::Bypass, _) | (_, ActionKind::Read) => Decision::Allow,
            _ if permit(&self.allow, kind, subject) => Decision::Allow,
            _ if is_command && !self.is_sandboxed && !self.is_attended && !has_permission => {
                Decision::Deny("there is no sandbox, so the shell is off".into())
            }
            _ if is_command && !self.is_sandboxed => Decision::Ask(Reason::NoSandbox),
            (_, ActionKind::Install) => Decision::Ask(Reason::Install),
            (_, ActionKind::Tool) if !only_reads => Decision::Ask(Reason::ExternalTool),
            (Mode::Ask, _) => Decision::Ask(Reason::AskMode),
            _ => Decision::Allow,
        }
    }

    /// What the rules that restrict say, whatever the mode would allow.
    pub fn by_rule(&self, kind: ActionKind, subject: Subject) -> Option<Decision> {
        let first = |rules: &[Rule]| rules.iter().find(|rule| may_cover(rule, kind, subject)).map(Rule::to_string);
        if let Some(rule) = first(&self.deny) {
            return Some(Decision::Deny(format!("the user's policy denies `{rule}`")));
        }
        let names_a_program = self.deny.iter().chain(&self.ask).any(Rule::names_a_program);
        let why = match (first(&self.ask), subject) {
            (Some(rule), _) => Reason::Rule(rule),
            (_, Subject::Line(line)) if names_a_program && commands::is_opaque(line, self.interpreters) => {
                Reason::OpaqueCommand
            }
            (_, Subject::Path(path))
                if kind != ActionKind::Read
                    && path.parts().next().is_some_and(|top| top.eq_ignore_ascii_case(OWN_FOLDER)) =>
            {
                Reason::OwnFolder(OWN_FOLDER)
            }
            _ => return None,
        };
        (self.mode != Mode::Bypass).then_some(Decision::Ask(why))
    }
}

#[cfg(test)]
mod tests {
    use forge_seam::RepoPath;

    use super::*;

    fn policy(mode: Mode, [deny, ask, allow]: [&[&str]; 3]) -> Policy {
        let rules = |texts: &[&str]| texts.iter().map(|text| text.parse().unwrap()).collect();
        Policy {
            mode,
            deny: rules(deny),
            ask: rules(ask),
            allow: rules(allow),
            is_sandboxed: true,
            is_attended: true,
            interpreters: &["runner"],
        }
    }

    fn letter(decision: Decision) -> char {
        match decision {
            Decision::Allow => 'y',
            Decision::Ask(_) => '?',
            Decision::Deny(_) => 'n',
        }
    }

    #[test]
    fn each_mode_has_its_row() {
        let row = |policy: Policy| -> String {
            let kinds =
                [ActionKind::Read, ActionKind::Write, ActionKind::Delete, ActionKind::Shell, ActionKind::Install];
            kinds.into_iter().map(|kind| letter(policy.decide(kind, Subject::Any))).collect()
        };
        let table = |change: fn(Policy) -> Policy| {
            Vec::from_iter(Mode::ALL.iter().map(|mode| row(change(policy(*mode, [&[]; 3])))))
        };
        assert_eq!(table(|policy| policy), ["ynnyn", "y????", "yyyy?", "yyyyy"]);
        assert_eq!(table(|policy| Policy { is_sandboxed: false, ..policy }), ["ynnnn", "y????", "yyy??", "yyyyy"]);
        let alone = |policy| Policy { is_sandboxed: false, is_attended: false, ..policy };
        assert_eq!(table(alone), ["ynnnn", "y??nn", "yyynn", "yyyyy"]);
    }

    #[test]
    fn no_chain_or_wrapper_slips_past_a_denied_command() {
        let policy = policy(Mode::Default, [&["shell(git push)"], &[], &["shell"]]);
        let decide = |line: &&str| letter(policy.decide(ActionKind::Shell, Subject::Line(line)));
        let denied = [
            "git push",
            "ls; git push",
            "a &&\ngit push -f",
            "X=1 git push",
            "env -i nice /usr/bin/git -C . push",
            "g\\it 'pu'sh",
            "sh -c 'cd a && git push'",
            "bash -lc \"eval 'git push'\"",
            "echo $(git push)",
            "(git push)",
            "echo \"`git push`\"",
            "if true; then git push; fi",
            "find . -exec git push ;",
            "GIT push",
            "git \\\n push",
            "sh <<E\ngit push\nE\n",
            "sh <<E\ngit push",
        ];
        assert_eq!(denied.iter().find(|line| decide(line) != 'n'), None);
        let unclear = [
            "$G push",
            "git $P",
            "gi? push",
            "echo git push | sh",
            "python3 -c 'run()'",
            "echo push | xargs git",
            "{git,push}",
            "runner -e 1",
        ];
        assert_eq!(unclear.iter().find(|line| decide(line) != '?'), None);
        let plain = [
            "git log | head",
            "grep -r 'git push' docs/*.md",
            "echo git push > notes",
            "git commit -m push-it",
            "ls $HOME",
        ];
        assert_eq!(plain.iter().find(|line| decide(line) != 'y'), None);
    }

    #[test]
    fn permission_for_a_command_covers_that_command_alone() {
        let policy = policy(Mode::Ask, [&[], &[], &["shell(git status)", "shell(head)"]]);
        let decide = |line: &&str| letter(policy.decide(ActionKind::Shell, Subject::Line(line)));
        assert_eq!(["git status -s", "git status 2>&1 | head -3"].iter().find(|line| decide(line) != 'y'), None);
        let others = [
            "git status; touch a",
            "X=1 git status",
            "git status > head",
            "git status $(touch a)",
            "./git status",
            "git stat",
            "",
        ];
        assert_eq!(others.iter().find(|line| decide(line) != '?'), None);
    }

    #[test]
    fn a_rule_on_writing_covers_deleting_and_denial_outranks_all() {
        let policy = policy(Mode::Bypass, [&["write(db/**)", "delete(*.md)"], &["write"], &["write"]]);
        let decide = |kind, path| letter(policy.decide(kind, Subject::Path(&RepoPath::new(path).unwrap())));
        let asked = [
            (ActionKind::Delete, "db/a"),
            (ActionKind::Read, "db/a"),
            (ActionKind::Write, "x/a.md"),
            (ActionKind::Delete, "x/a.md"),
        ];
        assert_eq!(asked.map(|(kind, path)| decide(kind, path)), ['n', 'y', 'y', 'n']);
        assert!(["run", "shell()", "write(a", "read([)"].iter().all(|text| text.parse::<Rule>().is_err()));
    }
}
