//! Breakpoints and watchpoints.

use std::path::Path;

use svc_check::Value;
use svc_check::description::Site;

use crate::timeline::Triggers;
use crate::watch::{LARGEST_WATCHED, Watch};
use crate::{Debugger, Result, refuse};

/// Where a breakpoint is asked for.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// The file may be given by the end of its path.
    Line(&'a str, u32),
    Function(&'a str),
}

#[derive(Clone, Debug)]
pub struct Point {
    pub number: u32,
    /// The file and line of a breakpoint.
    pub place: Option<(String, u32)>,
    /// A breakpoint's condition, or what a watchpoint watches.
    pub expression: Option<String>,
    pub is_enabled: bool,
    /// It is deleted when it is first hit.
    pub is_temporary: bool,
    pub(crate) sites: Vec<u32>,
    pub(crate) watched: Option<(Watch, Value)>,
}

impl Debugger {
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    pub fn point_mut(&mut self, number: u32) -> Result<&mut Point> {
        let found = self.points.iter_mut().find(|point| point.number == number);
        found.map_or_else(|| refuse(format!("there is no breakpoint or watchpoint {number}")), Ok)
    }

    pub fn delete(&mut self, number: u32) -> Result<()> {
        self.point_mut(number)?;
        self.points.retain(|point| point.number != number);
        Ok(())
    }

    fn statements(&self) -> impl Iterator<Item = (u32, &Site)> {
        (0..).zip(&self.description.sites).filter(|(_, site)| site.is_statement)
    }

    /// The first statement of the target in each function that has it. A line without code stands
    /// for the next one with some.
    fn sites_of(&self, target: Target) -> Result<Vec<(u32, &Site)>> {
        let description = &self.description;
        let mut sites: Vec<(u32, &Site)> = match target {
            Target::Function(name) => self
                .statements()
                .filter(|(_, site)| description.functions[site.function as usize].name == name)
                .collect(),
            Target::Line(file, line) => {
                let is_later = |(_, site): &(u32, &Site)| {
                    site.line.number >= line
                        && Path::new(description.file_name(site.line)).ends_with(file)
                };
                let nearest =
                    self.statements().filter(is_later).map(|(_, site)| site.line.number).min();
                self.statements()
                    .filter(is_later)
                    .filter(|(_, site)| Some(site.line.number) == nearest)
                    .collect()
            }
        };
        sites.dedup_by_key(|(_, site)| site.function);
        match target {
            _ if !sites.is_empty() => Ok(sites),
            Target::Function(name) => {
                refuse(format!("the program has no function `{name}`, or never uses it"))
            }
            Target::Line(file, line) => {
                refuse(format!("the program has no code at or after {file}:{line}"))
            }
        }
    }

    /// The file and line that a breakpoint for `target` would be on.
    pub fn place_of(&self, target: Target) -> Result<(String, u32)> {
        let line = self.sites_of(target)?[0].1.line;
        Ok((self.description.file_name(line).to_owned(), line.number))
    }

    fn add_point(&mut self) -> &mut Point {
        self.last_number += 1;
        let (place, expression, sites, watched) = Default::default();
        self.points.push(Point {
            number: self.last_number,
            place,
            expression,
            is_enabled: true,
            is_temporary: false,
            sites,
            watched,
        });
        self.points.last_mut().expect("it was just added")
    }

    pub fn add_breakpoint(
        &mut self,
        target: Target,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let (place, sites) = (self.place_of(target)?, self.sites_of(target)?);
        let sites: Vec<u32> = sites.into_iter().map(|(number, _)| number).collect();
        if let Some(condition) = condition {
            self.check_condition(condition, sites[0])?;
        }
        let point = self.add_point();
        (point.place, point.sites, point.expression) =
            (Some(place), sites, condition.map(str::to_owned));
        Ok(point)
    }

    pub fn set_condition(&mut self, number: u32, condition: Option<&str>) -> Result<()> {
        let Some(&site) = self.point_mut(number)?.sites.first() else {
            return refuse("only a breakpoint can have a condition");
        };
        if let Some(condition) = condition {
            self.check_condition(condition, site)?;
        }
        self.point_mut(number)?.expression = condition.map(str::to_owned);
        Ok(())
    }

    /// Watches the object that `expression` designates now, in the call with the number `frame`.
    pub fn add_watchpoint(&mut self, expression: &str, frame: usize) -> Result<&mut Point> {
        let (value, spot) = self.designated(expression, frame)?;
        let Some(size @ 1..=LARGEST_WATCHED) = self.description.size(value.ty, &value.lengths)
        else {
            return refuse(format!(
                "only an object of 1 to {LARGEST_WATCHED} bytes can be watched"
            ));
        };
        let point = self.add_point();
        point.expression = Some(expression.to_owned());
        point.watched = Some((Watch { number: point.number, spot, size, sample: None }, value));
        Ok(point)
    }

    pub(crate) fn triggers(&self, depth_limit: u32) -> Triggers {
        let mut triggers = Triggers { depth_limit, ..Triggers::default() };
        for point in self.points.iter().filter(|point| point.is_enabled) {
            triggers.sites.extend(&point.sites);
            triggers.watches.extend(point.watched.as_ref().map(|(watch, _)| watch.clone()));
        }
        triggers
    }
}
