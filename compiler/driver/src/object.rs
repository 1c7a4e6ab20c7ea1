//! The VM's object files and archives. An object is quadruples as text, after a line that records
//! its level, since optimization waits for the link.

use object::read::archive::ArchiveFile;
use svc_ir::Module;
use svc_opt::Level;

use crate::input::parse_quadruples;
use crate::{Error, Result};

const HEADER: &str = "; svc object -";

/// A module on its way to the linker.
pub(crate) struct Object {
    pub name: String,
    pub module: Module,
    /// The level that it was compiled at, if that was an earlier command.
    pub level: Option<Level>,
}

pub(crate) enum Linkable {
    Object(Object),
    /// A member is linked only if it defines something that is missing.
    Archive(Vec<Object>),
}

pub(crate) fn print(module: &Module, level: Level) -> String {
    format!("{HEADER}{level:?}\n{}", svc_ir::text::print(module))
}

pub(crate) fn parse(name: String, bytes: &[u8]) -> Result<Linkable> {
    if !bytes.starts_with(&object::archive::MAGIC) {
        return parse_object(name, bytes).map(Linkable::Object);
    }
    let damaged = |error| Error::BadInput {
        name: name.clone(),
        problem: format!("is a damaged archive: {error}"),
    };
    let members = ArchiveFile::parse(bytes).map_err(damaged)?.members().map(|member| {
        let member = member.map_err(damaged)?;
        parse_object(
            format!("{name}({})", String::from_utf8_lossy(member.name())),
            member.data(bytes).map_err(damaged)?,
        )
    });
    members.collect::<Result<_>>().map(Linkable::Archive)
}

fn parse_object(name: String, bytes: &[u8]) -> Result<Object> {
    let is_at = |level: &Level| bytes.starts_with(format!("{HEADER}{level:?}").as_bytes());
    let Some(level) = Level::ALL.into_iter().find(is_at) else {
        let problem =
            "is not C (.c), quadruples (.ir), or an object or archive that was compiled for the VM"
                .into();
        return Err(Error::BadInput { name, problem });
    };
    Ok(Object { module: parse_quadruples(&name, bytes)?, name, level: Some(level) })
}
