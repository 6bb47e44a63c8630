//! Linear, logistic, multinomial and Poisson models, for the measure `linear_aic` and for the
//! benchmark that a forest is compared with.

mod cross_validation;
mod design;
mod family;
mod glm;

pub use self::cross_validation::cross_validate;
pub use self::design::Design;
pub use self::family::{Flaw, equations};
pub use self::glm::Model;
