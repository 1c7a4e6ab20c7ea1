//! A page cut into blocks of one size, with a bit for each that says whether it is free.

use super::pages::PAGE_SIZE;

/// The alignment of every block, and the step between the smallest sizes.
const GRAIN: u64 = 16;
const WORDS: usize = (PAGE_SIZE / GRAIN / 64) as usize;

/// From 1,024 up, each is the largest that fits its number of blocks in a page.
pub const CLASS_SIZES: [u16; 38] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 320, 384, 448, 512,
    640, 768, 896, 1024, 1088, 1168, 1248, 1360, 1488, 1632, 1808, 2048, 2336, 2720, 3264, 4096,
    5456, 8192,
];
pub const LARGEST_CLASS: u64 = CLASS_SIZES[CLASS_SIZES.len() - 1] as u64;

/// The smallest class that holds `size` bytes, which is at most [`LARGEST_CLASS`].
#[inline]
pub fn class_of(size: u64) -> usize {
    const BY_GRAINS: [u8; (LARGEST_CLASS / GRAIN) as usize + 1] = {
        let mut classes = [0; _];
        let mut grains = 1;
        while grains < classes.len() {
            let below = classes[grains - 1];
            classes[grains] =
                below + (grains * GRAIN as usize > CLASS_SIZES[below as usize] as usize) as u8;
            grains += 1;
        }
        classes
    };
    (&BY_GRAINS)[size.div_ceil(GRAIN) as usize].into()
}

pub type Bits = [u64; WORDS];

pub struct Slab {
    pub class: u8,
    pub block_size: u16,
    /// Multiplying by this and shifting by 32 divides an offset by the block size.
    reciprocal: u32,
    capacity: u16,
    free_count: u16,
    /// A bit for each word of `free` that is not zero.
    words_with_room: u16,
    /// Its position in the list of its class's slabs that have room, while it has.
    pub list_position: u32,
    pub free: Bits,
}

impl Slab {
    pub fn new(class: usize) -> Slab {
        Slab::with_free_blocks(class, [u64::MAX; WORDS])
    }

    /// A slab in which the blocks that `free` names are free, as far as they exist.
    pub fn with_free_blocks(class: usize, mut free: Bits) -> Slab {
        let block_size = CLASS_SIZES[class];
        let capacity = PAGE_SIZE as u16 / block_size;
        let (mut free_count, mut words_with_room) = (0, 0);
        for (index, word) in (0..).zip(&mut free) {
            let blocks = capacity.saturating_sub(64 * index).min(64);
            *word &= u64::MAX.unbounded_shr((64 - blocks).into());
            free_count += word.count_ones() as u16;
            words_with_room |= u16::from(*word != 0) << index;
        }
        let reciprocal = u32::MAX / u32::from(block_size) + 1;
        Slab {
            class: class as u8,
            block_size,
            reciprocal,
            capacity,
            free_count,
            words_with_room,
            list_position: 0,
            free,
        }
    }

    pub fn is_full(&self) -> bool {
        self.free_count == 0
    }

    pub fn is_unused(&self) -> bool {
        self.free_count == self.capacity
    }

    /// Takes the first free block, of which there must be one, and gives its offset in the page.
    #[inline]
    pub fn take(&mut self) -> u64 {
        let index = self.words_with_room.trailing_zeros() as usize % WORDS;
        let word = &mut self.free[index];
        let block = 64 * index as u64 + u64::from(word.trailing_zeros());
        *word &= *word - 1;
        self.words_with_room &= !(u16::from(*word == 0) << index);
        self.free_count -= 1;
        block * u64::from(self.block_size)
    }

    /// The number of the block at `offset`, if one starts there and is in use.
    #[inline]
    pub fn live_block(&self, offset: u64) -> Option<usize> {
        let block = (offset * u64::from(self.reciprocal)) >> 32;
        let exists = block * u64::from(self.block_size) == offset && block < self.capacity.into();
        (exists && self.free[block as usize / 64 % WORDS] >> (block % 64) & 1 == 0)
            .then_some(block as usize)
    }

    #[inline]
    pub fn give_back(&mut self, block: usize) {
        self.free[block / 64 % WORDS] |= 1 << (block % 64);
        self.words_with_room |= 1 << (block / 64);
        self.free_count += 1;
    }
}
