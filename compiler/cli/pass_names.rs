//! Reads the names in `--passes`, and answers one that is known from elsewhere with svc's own.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use svc_opt::{PASSES, Pass};

/// Each of svc's passes, and what LLVM or a textbook calls those that do its work.
const OTHER_NAMES: &[(&str, &[&str])] = &[
    ("promote", &["mem2reg", "sroa", "scalarrepl"]),
    ("sccp", &["constprop", "ipsccp", "constant-propagation", "constant-folding"]),
    ("simplify", &["instcombine", "instsimplify", "copyprop", "copy-propagation"]),
    ("libcalls", &["simplify-libcalls", "memcpyopt"]),
    ("answer", &["lower-constant-intrinsics"]),
    ("cfg", &["simplifycfg", "unreachableblockelim"]),
    ("cse", &["gvn", "newgvn", "early-cse"]),
    ("correlate", &["correlated-propagation", "constraint-elimination"]),
    ("thread", &["jump-threading"]),
    ("dce", &["adce", "bdce"]),
    ("idle", &["loop-deletion"]),
    ("tailrec", &["tailcallelim"]),
    ("rotate", &["loop-rotate"]),
    ("unroll", &["loop-unroll", "loop-unroll-full"]),
    ("unswitch", &["loop-unswitch", "simple-loop-unswitch"]),
    ("jam", &["loop-unroll-and-jam"]),
    ("recur", &["loop-load-elim", "predictive-commoning"]),
    ("version", &["loop-versioning", "loop-versioning-licm"]),
    ("vectorize", &["loop-vectorize"]),
    ("group", &["slp-vectorizer"]),
    ("strength", &["loop-reduce", "lsr", "indvars", "strength-reduction"]),
    ("select", &["if-conversion"]),
    ("combine", &["aggressive-instcombine"]),
    ("inline", &["always-inline", "inliner"]),
    ("globals", &["globalopt"]),
    ("arguments", &["deadargelim"]),
    ("prune", &["globaldce"]),
];

#[derive(Clone)]
pub struct PassParser;

impl TypedValueParser for PassParser {
    type Value = &'static Pass;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<&'static Pass, clap::Error> {
        let given = value.to_string_lossy();
        if let Some(pass) = Pass::named(&given) {
            return Ok(pass);
        }
        if let Some((ours, _)) = OTHER_NAMES.iter().find(|(_, names)| names.contains(&&*given)) {
            let message = format!(
                "there is no pass `{given}`: in svc, `{ours}` does that work. `--list-passes` has them all\n"
            );
            return Err(clap::Error::raw(ErrorKind::InvalidValue, message));
        }
        // Clap's own message suggests a name that is spelled alike.
        PossibleValuesParser::new(PASSES.iter().map(|pass| pass.name))
            .try_map(|name| Pass::named(&name).ok_or("unknown pass"))
            .parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(PASSES.iter().map(|pass| PossibleValue::new(pass.name))))
    }
}
