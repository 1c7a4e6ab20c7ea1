//! Random functions on a machine with very few registers: the checker accepts what the allocator
//! makes of them, and refuses it once it has been damaged.

use fastrand::Rng;
use svc_ir::{
    Block, Cond, Effort, Exit, Func, Loc, Op, Operand, Passed, Signature, Temp, Test, Ty, ssa,
};

use super::check;
use crate::machine::Body;
use crate::rewrite::Allocation;
use crate::switch::SwitchStyle;
use crate::{
    Constraint, Effects, Location, MachineFunction, MachineOperand, Reg, RegSet, RegisterFile,
    Step, Target, Tier,
};

struct Cramped;

impl Target for Cramped {
    type Op = ();

    const REGISTERS: RegisterFile = RegisterFile {
        int: &[
            Tier::free(&[Reg(0), Reg(1), Reg(2)]),
            Tier { entry_cost: 1.0, ..Tier::free(&[Reg(3), Reg(4)]) },
        ],
        float: &[],
        copy_cost: 0.4,
        slot_operand_cost: 0.7,
    };
    const SWITCHES: SwitchStyle = SwitchStyle { table_cases: 4, bit_tests: false };
    const DUPLICATED_STEPS: usize = 0;

    fn register_name(reg: Reg) -> String {
        format!("r{}", reg.0)
    }
}

const VARIABLES: u32 = 9;
const BLOCKS: u32 = 8;
const SEEDS: u64 = 500;

/// Arithmetic on a few variables, in blocks that branch anywhere.
fn random_func(rng: &mut Rng) -> Func {
    let mut func = Func::new(Signature {
        params: vec![Passed::Scalar(Ty::I64); VARIABLES as usize],
        ..Signature::default()
    });
    let variable = |rng: &mut Rng| Temp(rng.u32(..VARIABLES));
    let operand = |rng: &mut Rng| {
        if rng.u8(..8) == 0 { Operand::I64(rng.i64(..3)) } else { variable(rng).into() }
    };
    func.blocks[Func::ENTRY].exit = Exit::jump(Block(1));
    for number in 1..=BLOCKS {
        let block = func.new_block();
        for _ in 0..rng.usize(..5) {
            let op = if rng.bool() {
                Op::Copy(operand(rng))
            } else {
                Op::binary(operand(rng), svc_ir::BinOp::Add, operand(rng))
            };
            func.blocks[block].quads.push(svc_ir::Quad {
                dest: Some(variable(rng)),
                op,
                loc: Loc::default(),
            });
        }
        let test = Test::new(operand(rng), Cond::Lt, operand(rng));
        let (next, elsewhere) = (Block(number + 1), Block(rng.u32(1..=BLOCKS)));
        func.blocks[block].exit =
            if next == elsewhere { Exit::jump(next) } else { Exit::branch(test, next, elsewhere) };
    }
    func.new_block();
    ssa::construct(&mut func);
    func
}

/// Gives each quad an instruction with random constraints.
fn random_body(seed: u64) -> Body {
    let rng = &mut Rng::with_seed(seed);
    let func = random_func(rng);
    let mut machine = MachineFunction::<Cramped>::new(&func);
    for &param in func.params() {
        machine.push(
            Func::ENTRY,
            (),
            &[MachineOperand::write(param, Constraint::Reg)],
            Effects::NONE,
            Loc::default(),
        );
    }
    for (block, data) in func.blocks.iter() {
        for quad in &data.quads {
            let mut operands = vec![MachineOperand::write(quad.dest.unwrap(), Constraint::Reg)];
            quad.op.for_each_operand(|operand| {
                operands.push(MachineOperand::read(machine.value(operand), Constraint::Reg));
            });
            let effects = constrain(&mut operands, rng);
            machine.push(block, (), &operands, effects, Loc::default());
        }
        let mut tested = Vec::new();
        data.exit.for_each_own_operand(|operand| {
            tested.push(MachineOperand::read(machine.value(operand), Constraint::Any));
        });
        if data.exit.edges().len() != 1 {
            machine.push(block, (), &tested, Effects::NONE, Loc::default());
        }
        machine.pass_arguments(block, &data.exit);
    }
    machine.body
}

fn constrain(operands: &mut [MachineOperand], rng: &mut Rng) -> Effects {
    let last = operands.len() - 1;
    match rng.u8(..6) {
        0 => {
            for (at, operand) in (0..).zip(operands) {
                operand.constraint = Constraint::Fixed(Reg(at));
            }
            return Effects {
                returns_twice: rng.u8(..10) == 0,
                ..Effects::call(RegSet::of(&[Reg(0), Reg(1), Reg(2)]))
            };
        }
        1 => operands[1] = operands[1].tie(),
        2 => operands[0] = operands[0].lasting(),
        3 => {
            operands[last] =
                MachineOperand { constraint: Constraint::Fixed(Reg(1)), ..operands[last].lasting() }
        }
        4 => operands[last].constraint = Constraint::Any,
        _ => {}
    }
    Effects::NONE
}

fn allocate(body: &Body) -> Allocation {
    body.allocate(&Cramped::REGISTERS)
}

#[test]
fn accepts_what_the_allocator_makes() {
    for seed in 0..SEEDS {
        let mut body = random_body(seed);
        for effort in [Effort::Full, Effort::Quick] {
            body.effort = effort;
            check(&body, &allocate(&body))
                .unwrap_or_else(|error| panic!("seed {seed}, {effort:?}: {error}"));
        }
    }
}

#[test]
fn refuses_an_allocation_without_its_stores() {
    let mut damaged = 0;
    for body in (0..SEEDS).map(random_body) {
        let mut allocation = allocate(&body);
        let reads_slot =
            allocation.locations.iter().any(|location| matches!(location, Location::Slot(..)));
        for block in allocation.blocks.values_mut() {
            for steps in block.edges.iter_mut().chain([&mut block.steps]) {
                steps.retain(|step| !matches!(step, Step::Move(copy) if matches!(copy.to, Location::Slot(..))));
            }
        }
        damaged += u64::from(reads_slot);
        assert!(!reads_slot || check(&body, &allocation).is_err());
    }
    assert!(damaged > SEEDS / 2);
}

#[test]
fn refuses_an_operand_outside_its_fixed_register() {
    let mut damaged = 0;
    for body in (0..SEEDS).map(random_body) {
        let Some(at) = body
            .operands
            .iter()
            .position(|operand| matches!(operand.constraint, Constraint::Fixed(_)))
        else {
            continue;
        };
        let mut allocation = allocate(&body);
        allocation.locations[at] = Location::Reg(Reg(4));
        assert!(check(&body, &allocation).is_err());
        damaged += 1;
    }
    assert!(damaged > SEEDS / 2);
}
