//! The VM's object files and archives. An object is quadruples as text, after a line that records
//! its level, since optimization waits for the link.

use std::borrow::Cow;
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

type Member<'b> = (String, Cow<'b, [u8]>);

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
        let Some(members) = self.archive_members(&name, &bytes)? else {
            return parse_object(name, &bytes).map(Linkable::Object);
        };
        let objects = members.into_iter().map(|(name, bytes)| parse_object(name, &bytes));
        objects.collect::<Result<_>>().map(Linkable::Archive)
    }

    /// The name and the bytes of each member, if this is an archive.
    pub(crate) fn archive_members<'b>(
        &self,
        name: &str,
        bytes: &'b [u8],
    ) -> Result<Option<Vec<Member<'b>>>> {
        if !bytes.starts_with(&MAGIC) && !bytes.starts_with(&THIN_MAGIC) {
            return Ok(None);
        }
        let damaged = |error| Error::BadInput {
            name: name.to_owned(),
            problem: format!("is a damaged archive: {error}"),
        };
        let mut members = Vec::new();
        for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
            let member = member.map_err(damaged)?;
            let member_name = String::from_utf8_lossy(member.name());
            let contents = if member.is_thin() {
                // A thin archive holds only the paths of its members, from its own folder.
                let file = Source::File(Path::new(&name).with_file_name(&*member_name));
                self.protect(file.file());
                Cow::Owned(file.read()?.into_owned())
            } else {
                member.data(bytes).map_err(damaged)?.into()
            };
            members.push((format!("{name}({member_name})"), contents));
        }
        Ok(Some(members))
    }
}

pub(crate) fn parse_object(name: String, bytes: &[u8]) -> Result<Object> {
    let is_at = |level: &Level| bytes.starts_with(format!("{HEADER}{level:?}").as_bytes());
    let Some(level) = Level::ALL.into_iter().find(is_at) else {
        let problem =
            "is not C (.c), quadruples (.ir), or an object or archive that was compiled for the VM"
                .into();
        return Err(Error::BadInput { name, problem });
    };
    Ok(Object { module: parse_quadruples(&name, bytes)?, name, level: Some(level) })
}
