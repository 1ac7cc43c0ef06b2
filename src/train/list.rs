//! The built-in methods.

use super::gradient::{self, Descent};
use super::{Method, coordinate, regress, smooth, stack};

macro_rules! methods {
    ($($constant:ident = $trainer:ty,)*) => {
        #[expect(non_upper_case_globals, reason = "they read as the variants of an enum that is open to more")]
        impl Method {
            $(
                #[doc = concat!("The method `", stringify!($constant), "`, which the manual's page on methods describes.")]
                pub const $constant: Self = Self { built_in: true, ..Self::of::<$trainer>() };
            )*

            /// The built-in methods. The first is the default.
            pub const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

methods! {
    BlS = smooth::Smooth,
    BlStack = stack::Stacking,
    BlC = coordinate::Coordinate<true>,
    Bl = coordinate::Coordinate<false>,
    Ridge = regress::Ridge,
    Margin = smooth::Margin,
    Mse = Descent<gradient::mse::Mse>,
    Spo = Descent<gradient::spo::Spo>,
    Blackbox = Descent<gradient::blackbox::Blackbox>,
    Pfy = Descent<gradient::perturbed::Pfy>,
    Imle = Descent<gradient::perturbed::Imle>,
    Pg = Descent<gradient::difference::Pg>,
    Nce = Descent<gradient::ranking::Nce>,
    Listwise = Descent<gradient::ranking::Listwise>,
    IntoptC = Descent<gradient::intopt::IntOpt>,
    Sfge = Descent<gradient::sfge::Sfge>,
    Knn = regress::Knn,
    Cart = regress::Cart,
    Forest = regress::Forest,
    Boosted = stack::Boosting,
    Mlp = regress::Mlp,
    Constant = regress::Constant,
}
