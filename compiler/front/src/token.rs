//! Preprocessing tokens, twelve bytes each. The parser reads the same tokens.

use crate::names::{Names, Symbol};
use crate::source::Pos;

macro_rules! token_kinds {
    ($($punctuator:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            /// Keywords too.
            Identifier,
            Number,
            Character,
            String,
            /// A byte that starts no token, or the rest of a line after a quote that is never
            /// closed.
            Stray,
            /// The end of a file, of a directive's line or of a macro argument.
            End,
            /// In a macro's body: the parameter whose index is in `text`.
            Parameter,
            /// Stands for an empty operand of `##`.
            Placemarker,
            /// A `#pragma` line, whose text after that word is in `text`.
            Pragma,
            /// Stands for the numbers and commas of a long `#embed`, whose bytes are in `text`.
            Embedded,
            $($punctuator,)*
        }

        impl Kind {
            /// The spelling of a punctuator; empty for the other kinds.
            #[inline]
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Kind::$punctuator => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

token_kinds! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Dot "." Arrow "->" Ellipsis "..." Comma "," Semicolon ";" Colon ":" Question "?" Hash "#" HashHash "##"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Bang "!" AmpAmp "&&" PipePipe "||" Shl "<<" Shr ">>"
    Less "<" Greater ">" LessEq "<=" GreaterEq ">=" EqEq "==" BangEq "!="
    Eq "=" PlusEq "+=" MinusEq "-=" StarEq "*=" SlashEq "/=" PercentEq "%="
    AmpEq "&=" PipeEq "|=" CaretEq "^=" ShlEq "<<=" ShrEq ">>="
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    /// The spelling, unless the token is a punctuator.
    pub text: Symbol,
    pub pos: Pos,
}

impl Token {
    /// White space comes before the token.
    pub const SPACE: u8 = 1;
    /// The token is the first of its line.
    pub const LINE_START: u8 = 2;
    /// The name was met inside its own macro's expansion, and is never expanded (C17 6.10.3.4p2).
    pub const NO_EXPAND: u8 = 4;
    pub const DIGRAPH: u8 = 8;

    pub fn new(kind: Kind, text: Symbol, pos: Pos) -> Self {
        Self { kind, flags: 0, text, pos }
    }

    pub fn end(pos: Pos) -> Self {
        Self::new(Kind::End, Symbol::default(), pos)
    }

    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn is_name(self, name: Symbol) -> bool {
        self.kind == Kind::Identifier && self.text == name
    }

    /// This token with the white space that `other` has before it.
    pub fn spaced_like(mut self, other: Token) -> Self {
        self.flags = self.flags & !Self::SPACE | other.flags & Self::SPACE;
        self
    }

    pub fn spelling(self, names: &Names) -> &[u8] {
        match self.kind {
            Kind::Identifier
            | Kind::Number
            | Kind::Character
            | Kind::String
            | Kind::Stray
            | Kind::Pragma => names.bytes(self.text),
            Kind::OpenBracket if self.has(Self::DIGRAPH) => b"<:",
            Kind::CloseBracket if self.has(Self::DIGRAPH) => b":>",
            Kind::OpenBrace if self.has(Self::DIGRAPH) => b"<%",
            Kind::CloseBrace if self.has(Self::DIGRAPH) => b"%>",
            Kind::Hash if self.has(Self::DIGRAPH) => b"%:",
            Kind::HashHash if self.has(Self::DIGRAPH) => b"%:%:",
            kind => kind.spelling().as_bytes(),
        }
    }

    /// How a message refers to the token.
    pub fn describe(self, names: &Names) -> String {
        const LONGEST: usize = 40;
        let spelling = String::from_utf8_lossy(self.spelling(names));
        match self.kind {
            Kind::End => "the end of the input".to_owned(),
            Kind::Embedded => {
                "a long #embed, which can only be in an initializer's braces".to_owned()
            }
            _ if spelling.chars().count() > LONGEST => format!("'{spelling:.LONGEST$}...'"),
            _ => format!("'{spelling}'"),
        }
    }
}

/// The tokens' spellings, with one space wherever there was white space between two.
pub fn spell(tokens: &[Token], names: &Names) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.has(Token::SPACE) && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(token.spelling(names));
    }
    text
}
