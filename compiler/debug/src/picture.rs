//! The program's memory as a picture: its globals, its frames, the heap blocks that those lead to,
//! and the pointers between them.

use svc_check::description::Type;
use svc_check::{Entry, Place, Printer, Storage, Value, address_of, tag_of};

use crate::Debugger;

const MOST_FRAMES: usize = 30;
const MOST_BLOCKS: usize = 60;
/// How many rows one variable or block gets, and how many scalars one row.
const MOST_ROWS: usize = 24;

/// The globals, a frame, or a heap block.
#[derive(Clone, Debug)]
pub struct Area {
    pub title: String,
    /// How many pointers lead here from a variable. Only heap blocks have more than 0.
    pub distance: usize,
    pub rows: Vec<Row>,
    /// The number of a heap block's object.
    tag: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    pub text: String,
    /// The area that a pointer leads to, and the row there unless it is the area as a whole.
    pub target: Option<(usize, Option<usize>)>,
    /// Absent if the row only says that more was left out.
    value: Option<Value>,
}

impl Area {
    fn new(title: String) -> Area {
        Area { title, distance: 0, rows: Vec::new(), tag: None }
    }
}

impl Debugger {
    /// The globals and the frames, outermost first, and then the heap blocks.
    pub fn picture(&self) -> Vec<Area> {
        let mut areas = self.variable_areas();
        // The list grows as blocks are found, so the search is breadth first.
        let mut at = 0;
        while at < areas.len() {
            for row in 0..areas[at].rows.len() {
                self.follow(&mut areas, at, row);
            }
            at += 1;
        }
        areas
    }

    fn variable_areas(&self) -> Vec<Area> {
        let guest = self.timeline.guest();
        let mut areas = Vec::new();
        for call in self.activations().take(MOST_FRAMES) {
            let mut area = Area::new(format!("{}()", call.function.name));
            for variable in self.description.variables_of(call) {
                let value = variable.value(guest, call.address);
                area.rows.extend(self.rows_of([(variable.name.clone(), value)]));
            }
            areas.push(area);
        }
        if self.depth() > MOST_FRAMES {
            areas.push(Area::new(format!("{} more calls", self.depth() - MOST_FRAMES)));
        }
        let mut globals = Area::new("static storage".into());
        for object in &self.description.statics {
            if let Some((declaration, value)) = object.declaration.as_ref().zip(object.value(guest))
            {
                globals.rows.extend(self.rows_of([(declaration.name.clone(), value)]));
            }
        }
        if !globals.rows.is_empty() {
            areas.push(globals);
        }
        areas.reverse();
        areas
    }

    fn rows_of(&self, values: impl IntoIterator<Item = (String, Value)>) -> Vec<Row> {
        let mut rows = Vec::new();
        for (name, value) in values {
            self.add_rows(&mut rows, name, value);
        }
        if rows.len() > MOST_ROWS {
            rows.truncate(MOST_ROWS);
            rows.push(Row { name: "…".into(), text: "more".into(), target: None, value: None });
        }
        rows
    }

    /// A struct, and an array that may hold pointers, gets a row for each of its parts.
    fn add_rows(&self, rows: &mut Vec<Row>, name: String, value: Value) {
        let (description, guest) = (&self.description, self.timeline.guest());
        if rows.len() > MOST_ROWS {
            return;
        }
        let is_divided =
            |ty| matches!(description.plain(ty), Type::Record { .. } | Type::Pointer(_));
        match description.plain(value.ty) {
            Type::Record { members, .. } => {
                for member in members {
                    let place = value.place.moved(member.first_bit / 8);
                    let part = Value { ty: member.ty, place, lengths: Vec::new() };
                    let name = format!("{name}.{}", member.name);
                    let is_array = matches!(description.plain(member.ty), Type::Array { .. });
                    if is_divided(member.ty) || is_array {
                        self.add_rows(rows, name, part);
                    } else {
                        // It may be a bit-field.
                        let text =
                            Printer::new(description, guest, MOST_ROWS).member(member, value.place);
                        rows.push(Row { name, text, target: None, value: Some(part) });
                    }
                }
            }
            &Type::Array { element, length } if is_divided(element) => {
                let (count, _) = description.count(length, &value.lengths);
                let first = Value { ty: element, ..value.clone() };
                for (index, part) in self.elements(&first, count.unwrap_or(0)) {
                    self.add_rows(rows, format!("{name}{index}"), part);
                }
            }
            _ => {
                let text = Printer::new(description, guest, MOST_ROWS).show(&value);
                rows.push(Row { name, text, target: None, value: Some(value) });
            }
        }
    }

    /// Enough of the elements that begin with `first` to fill the rows, each named by its index.
    fn elements(&self, first: &Value, count: u64) -> Vec<(String, Value)> {
        let size = self.size_of(first);
        let element = |index| Value { place: first.place.moved(index * size), ..first.clone() };
        let indices = 0..count.min(MOST_ROWS as u64 + 1);
        indices.map(|index| (format!("[{index}]"), element(index))).collect()
    }

    fn size_of(&self, value: &Value) -> u64 {
        self.description.size(value.ty, &value.lengths).unwrap_or(0)
    }

    /// If a row is a pointer, finds where it leads, and adds the heap block there if that is new.
    fn follow(&self, areas: &mut Vec<Area>, at: usize, row: usize) {
        let guest = self.timeline.guest();
        let Some(value) = areas[at].rows[row].value.clone() else { return };
        let &Type::Pointer(ty) = self.description.plain(value.ty) else { return };
        if guest.first_unset(value.place, 8).is_some() {
            return;
        }
        let pointer = guest.word(value.place.address);
        let mut object = guest.remembered(tag_of(pointer));
        while let Some(view) = object.filter(|entry| entry.storage == Storage::View) {
            object = guest.remembered(view.link.into());
        }
        let Some(object) = object else { return };
        let holds = |row: &Row| {
            let bounds = |it: &Value| it.place.address..it.place.address + self.size_of(it);
            row.value.as_ref().is_some_and(|it| bounds(it).contains(&address_of(pointer)))
        };
        let mut target = None;
        if object.storage == Storage::Heap {
            let tag = Some(tag_of(object.start));
            let is_new = areas.iter().all(|area| area.tag != tag);
            if is_new && areas.iter().filter(|area| area.tag.is_some()).count() < MOST_BLOCKS {
                let block = self.block(object, Value { ty, ..value });
                areas.push(Area { distance: areas[at].distance + 1, tag, ..block });
            }
            let found = areas.iter().position(|area| area.tag == tag);
            target = found.map(|area| (area, areas[area].rows.iter().position(holds)));
        } else if object.is_live() {
            for (index, area) in areas.iter().enumerate() {
                if let Some(row) = area.rows.iter().position(holds) {
                    target = Some((index, Some(row)));
                }
            }
        }
        areas[at].rows[row].target = target;
    }

    /// A block has no type of its own, so it is shown as an array of what a pointer to it expects.
    fn block(&self, object: Entry, pointee: Value) -> Area {
        if !object.is_live() {
            return Area::new(format!("freed block, {} bytes", object.size));
        }
        let mut area = Area::new(format!("heap block, {} bytes", object.size));
        let place = Place { address: address_of(object.start), shadow: Some(object.shadow.into()) };
        let first = Value { place, ..pointee };
        area.rows = match u64::from(object.size).checked_div(self.size_of(&first)) {
            Some(1) => self.rows_of([(String::new(), first)]),
            count => self.rows_of(self.elements(&first, count.unwrap_or(0))),
        };
        area
    }
}
