//! The VM's object files and archives. An object is quadruples as text, after a line that records
//! its level, since optimization waits for the link.

use std::path::Path;

use object::archive::{MAGIC, THIN_MAGIC};
use object::read::archive::ArchiveFile;
use svc_ir::Module;
use svc_opt::Level;

use crate::input::parse_quadruples;
use crate::{Build, Error, Result, Source};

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

impl Build {
    /// Reads an object or an archive.
    pub(crate) fn read_linkable(&self, source: &Source) -> Result<Linkable> {
        let (name, bytes) = (source.name(), source.read()?);
        if !bytes.starts_with(&MAGIC) && !bytes.starts_with(&THIN_MAGIC) {
            return parse_object(name, &bytes).map(Linkable::Object);
        }
        let damaged = |error| Error::BadInput {
            name: name.clone(),
            problem: format!("is a damaged archive: {error}"),
        };
        let mut objects = Vec::new();
        for member in ArchiveFile::parse(&*bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let member_name = String::from_utf8_lossy(member.name());
            let contents = if member.is_thin() {
                // A thin archive holds only the paths of its members, from its own folder.
                let file = Source::File(Path::new(&name).with_file_name(&*member_name));
                self.protect(file.file());
                file.read()?.into_owned()
            } else {
                member.data(&*bytes).map_err(damaged)?.to_vec()
            };
            objects.push(parse_object(format!("{name}({member_name})"), &contents)?);
        }
        Ok(Linkable::Archive(objects))
    }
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
