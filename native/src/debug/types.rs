//! The entries for types. Each is made when it is first needed and filled in later, so that no
//! chain of types is followed by recursion.

use gimli::write::{AttributeValue, Expression, UnitEntryId};
use gimli::{DwTag, constants};
use svc_ir::debug::{Derivation, Encoding, Length, Member, SourceType, TypeData};

use super::Writer;

fn tag_and_name(data: &TypeData) -> (DwTag, &str) {
    match data {
        TypeData::Void => (constants::DW_TAG_unspecified_type, "void"),
        TypeData::Basic { name, .. } => (constants::DW_TAG_base_type, name),
        TypeData::Derived(Derivation::Pointer, _) => (constants::DW_TAG_pointer_type, ""),
        TypeData::Derived(Derivation::Const, _) => (constants::DW_TAG_const_type, ""),
        TypeData::Derived(Derivation::Volatile, _) => (constants::DW_TAG_volatile_type, ""),
        TypeData::Derived(Derivation::Restrict, _) => (constants::DW_TAG_restrict_type, ""),
        TypeData::Derived(Derivation::Atomic, _) => (constants::DW_TAG_atomic_type, ""),
        TypeData::Typedef(name, _) => (constants::DW_TAG_typedef, name),
        TypeData::Array { .. } | TypeData::Vector { .. } => (constants::DW_TAG_array_type, ""),
        TypeData::Function { .. } => (constants::DW_TAG_subroutine_type, ""),
        TypeData::Record { name, is_union: true, .. } => (constants::DW_TAG_union_type, name),
        TypeData::Record { name, .. } => (constants::DW_TAG_structure_type, name),
        TypeData::Enum { name, .. } => (constants::DW_TAG_enumeration_type, name),
    }
}

impl Writer<'_> {
    /// `lengths` are the heights in the frame of the lengths of the variable arrays in `ty`.
    pub(super) fn set_type(
        &mut self,
        mut entry: UnitEntryId,
        mut ty: SourceType,
        mut lengths: &[i64],
    ) {
        let types = &self.unit.module.types;
        // The part of the type down to its last variable length is this variable's alone.
        while let [height, rest @ ..] = lengths
            && let TypeData::Derived(_, inner)
            | TypeData::Typedef(_, inner)
            | TypeData::Array { element: inner, .. } = types[ty]
        {
            let own = self.new_type_entry(ty);
            self.set(entry, constants::DW_AT_type, AttributeValue::UnitRef(own));
            if let TypeData::Array { length, .. } = types[ty] {
                let range = self.subrange(own, length);
                if length == Length::Variable {
                    let mut count = Expression::new();
                    count.op_fbreg(*height);
                    count.op_deref();
                    self.set(range, constants::DW_AT_count, AttributeValue::Exprloc(count));
                    lengths = rest;
                }
            }
            (entry, ty) = (own, inner);
        }
        if types[ty] != TypeData::Void {
            let shared = self.shared_type_entry(ty);
            self.set(entry, constants::DW_AT_type, AttributeValue::UnitRef(shared));
        }
    }

    fn shared_type_entry(&mut self, ty: SourceType) -> UnitEntryId {
        if let Some(entry) = self.types[ty] {
            return entry;
        }
        let entry = self.new_type_entry(ty);
        self.unfilled.push((ty, entry));
        self.types[ty] = Some(entry);
        entry
    }

    fn new_type_entry(&mut self, ty: SourceType) -> UnitEntryId {
        let (tag, name) = tag_and_name(&self.unit.module.types[ty]);
        let entry = self.add(self.dwarf.unit.root(), tag, name);
        if tag == constants::DW_TAG_pointer_type {
            self.set_number(entry, constants::DW_AT_byte_size, 8u8);
        }
        entry
    }

    fn subrange(&mut self, array: UnitEntryId, length: Length) -> UnitEntryId {
        let range = self.add(array, constants::DW_TAG_subrange_type, "");
        if let Length::Fixed(count) = length {
            self.set_number(range, constants::DW_AT_count, count);
        }
        range
    }

    pub(super) fn fill_types(&mut self) {
        while let Some((ty, entry)) = self.unfilled.pop() {
            self.fill_type(entry, &self.unit.module.types[ty]);
        }
    }

    fn fill_type(&mut self, entry: UnitEntryId, data: &TypeData) {
        match *data {
            TypeData::Void => {}
            TypeData::Basic { encoding, size, .. } => {
                let encoding = match (encoding, size) {
                    (Encoding::Bool, _) => constants::DW_ATE_boolean,
                    (Encoding::Signed, 1) => constants::DW_ATE_signed_char,
                    (Encoding::Signed, _) => constants::DW_ATE_signed,
                    (Encoding::Unsigned, 1) => constants::DW_ATE_unsigned_char,
                    (Encoding::Unsigned, _) => constants::DW_ATE_unsigned,
                    (Encoding::Float, _) => constants::DW_ATE_float,
                    (Encoding::Complex, _) => constants::DW_ATE_complex_float,
                };
                self.set(entry, constants::DW_AT_encoding, AttributeValue::Encoding(encoding));
                self.set_number(entry, constants::DW_AT_byte_size, size);
            }
            TypeData::Derived(_, inner) | TypeData::Typedef(_, inner) => {
                self.set_type(entry, inner, &[]);
            }
            TypeData::Array { element, length } => {
                self.set_type(entry, element, &[]);
                self.subrange(entry, length);
            }
            TypeData::Vector { lane, count } => {
                self.set_flag(entry, constants::DW_AT_GNU_vector, true);
                self.fill_type(
                    entry,
                    &TypeData::Array { element: lane, length: Length::Fixed(count) },
                );
            }
            TypeData::Function { result, ref parameters, is_variadic } => {
                self.set_type(entry, result, &[]);
                self.set_flag(entry, constants::DW_AT_prototyped, parameters.is_some());
                for &ty in parameters.iter().flatten() {
                    let parameter = self.add(entry, constants::DW_TAG_formal_parameter, "");
                    self.set_type(parameter, ty, &[]);
                }
                if is_variadic || parameters.is_none() {
                    self.add(entry, constants::DW_TAG_unspecified_parameters, "");
                }
            }
            TypeData::Record { size: None, .. } => {
                self.set_flag(entry, constants::DW_AT_declaration, true);
            }
            TypeData::Record { size: Some(size), ref members, .. } => {
                self.set_number(entry, constants::DW_AT_byte_size, size);
                for member in members {
                    self.member(entry, member);
                }
            }
            TypeData::Enum { underlying, ref enumerators, .. } => {
                self.enumeration(entry, underlying, enumerators);
            }
        }
    }

    fn member(&mut self, record: UnitEntryId, member: &Member) {
        let entry = self.add(record, constants::DW_TAG_member, &member.name);
        self.set_type(entry, member.ty, &[]);
        match member.width {
            Some(width) => {
                self.set_number(entry, constants::DW_AT_data_bit_offset, member.first_bit);
                self.set_number(entry, constants::DW_AT_bit_size, width);
            }
            None => {
                self.set_number(entry, constants::DW_AT_data_member_location, member.first_bit / 8);
            }
        }
    }

    fn enumeration(
        &mut self,
        entry: UnitEntryId,
        underlying: SourceType,
        enumerators: &[(String, i128)],
    ) {
        self.set_type(entry, underlying, &[]);
        if let TypeData::Basic { size, .. } = self.unit.module.types[underlying] {
            self.set_number(entry, constants::DW_AT_byte_size, size);
        }
        for &(ref name, value) in enumerators {
            let enumerator = self.add(entry, constants::DW_TAG_enumerator, name);
            let value = u64::try_from(value)
                .map_or(AttributeValue::Sdata(value as i64), AttributeValue::Udata);
            self.set(enumerator, constants::DW_AT_const_value, value);
        }
    }
}
