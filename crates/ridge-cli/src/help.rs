//! A help that is short enough to read: it explains a subcommand's common flags, and only names the others.

use clap::{Arg, ArgAction, Command};

use crate::flags::PRML;

/// The widest line of a help.
const WIDTH: usize = 110;
const COMMON: &str = "Common";

/// The common flags of the subcommands that have too many to explain, in the order of their help.
const COMMON_FLAGS: [(&str, &str); 5] = [
    (
        "fit",
        "-x -y --pool --by --sigma --basis --degree --lambda --shape --at --solve --peaks --plot --size --out --save --json",
    ),
    (
        "predict",
        "--at --grid --x-range --integral --solve --peaks --derivative --part --level --plot --size --out --json",
    ),
    ("scan", "--over --from --to --steps -x -y --basis --degree --count --width --select --plot --size"),
    ("basis", "--basis --degree --count --range --width --scale --plot --show --size"),
    ("gauss", "-x -y --plot --show --size"),
];

/// The command with its help shortened.
pub(crate) fn shortened(command: Command) -> Command {
    COMMON_FLAGS.into_iter().fold(command.max_term_width(WIDTH), |command, (name, common)| {
        command.mut_subcommand(name, |own| explaining(own, &Vec::from_iter(common.split(' '))))
    })
}

fn explaining(command: Command, common: &[&str]) -> Command {
    let command = command.mut_args(|flag| match common.iter().position(|&own| own == name(&flag)) {
        Some(place) => flag.help_heading(COMMON).display_order(place),
        None if flag.is_positional() => flag,
        None => flag.hide_short_help(true),
    });
    let (examples, styles) = (command.get_after_help().cloned().unwrap_or_default(), command.get_styles());
    let section = |(heading, names): (&str, Vec<String>)| {
        format!("{0}{heading}:{0:#}\n  {1}\n\n", styles.get_header(), names.join(" "))
    };
    let others: String = hidden_flags(&command).into_iter().map(section).collect();
    let help = |name, action| Arg::new(name).long(name).action(action).help_heading(COMMON);
    command.after_help(format!("{others}{examples}")).after_long_help(examples).disable_help_flag(true).args(
        [
            help("help", ArgAction::HelpShort).short('h').help("Print this help").display_order(common.len()),
            help("help-all", ArgAction::HelpLong).help("Explain every flag").display_order(common.len() + 1),
        ],
    )
}

/// Each heading, with the names of its flags that are not explained. PRML's come last.
fn hidden_flags(command: &Command) -> Vec<(&str, Vec<String>)> {
    let mut sections: Vec<(&str, Vec<String>)> = Vec::new();
    for flag in command.get_arguments().filter(|flag| flag.is_hide_short_help_set()) {
        let heading = flag.get_help_heading().unwrap_or("Options");
        match sections.iter_mut().find(|(own, _)| *own == heading) {
            Some((_, names)) => names.push(name(flag)),
            None => sections.push((heading, vec![name(flag)])),
        }
    }
    sections.sort_by_key(|&(heading, _)| heading == PRML);
    sections
}

/// A flag as it is typed.
fn name(flag: &Arg) -> String {
    let long = flag.get_long().map(|long| format!("--{long}"));
    long.or(flag.get_short().map(|short| format!("-{short}"))).unwrap_or_default()
}
