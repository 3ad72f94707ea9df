//! The names by which the command and saved files know the variants of an enum.

/// Gives an enum with no fields `NAMES`, `Display` and `FromStr`, from one list of its variants' names.
#[doc(hidden)]
#[macro_export]
macro_rules! names {
    ($kind:ident, $what:literal, { $($variant:ident => $name:literal),* $(,)? }) => {
        impl $kind {
            /// The name of each variant, as `Display` writes it and `FromStr` reads it.
            pub const NAMES: &'static [&'static str] = &[$($name),*];
        }

        impl ::std::fmt::Display for $kind {
            fn fmt(&self, out: &mut ::std::fmt::Formatter) -> ::std::fmt::Result {
                out.pad(match self { $(Self::$variant => $name,)* })
            }
        }

        impl ::std::str::FromStr for $kind {
            type Err = $crate::Error;

            fn from_str(name: &str) -> Result<Self, Self::Err> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => Err($crate::Error::UnknownName { what: $what, name: name.into(), names: Self::NAMES }),
                }
            }
        }
    };
}
