//! `forge completions` and `forge man`.

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::Cli;
use crate::report::own_name;

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), own_name(), &mut script);
    String::from_utf8_lossy(&script).into()
}

/// Each command below `above` that a user can type.
pub fn commands_below(above: &Command) -> Vec<&Command> {
    let shown = above.get_subcommands().filter(|command| !command.is_hide_set() && command.get_name() != "help");
    shown.flat_map(|command| std::iter::once(command).chain(commands_below(command))).collect()
}

/// One page, with a section for each command.
pub fn man_page() -> String {
    let render = |page: &mut Vec<u8>| {
        let mut all = Cli::command().bin_name(own_name()).display_name(own_name()).disable_help_subcommand(true);
        all.build();
        let man = Man::new(all.clone());
        let sections = [
            Man::render_title,
            Man::render_name_section,
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
            Man::render_extra_section,
        ];
        sections.iter().try_for_each(|render| render(&man, page))?;
        for command in commands_below(&all) {
            let (man, mut section) =
                (
                    Man::new(command.clone().mut_args(|arg| {
                        if arg.is_global_set() || arg.get_id() == "help" { arg.hide(true) } else { arg }
                    })),
                    Vec::new(),
                );
            man.render_description_section(&mut section)?;
            man.render_options_section(&mut section)?;
            let text = String::from_utf8_lossy(&section)
                .replace(".SH DESCRIPTION\n", "")
                .replace(".SH OPTIONS\n", "")
                .replace(".SH ", ".SS ");
            page.extend(format!(".SH \"{}\"\n{text}", command.get_bin_name().unwrap_or_default()).bytes());
        }
        std::io::Result::Ok(())
    };
    let mut page = Vec::new();
    render(&mut page).expect("memory can be written");
    String::from_utf8_lossy(&page).into()
}
