//! What rules keep beside the state.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

/// At most one value of each type. A clone shares each until one side changes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aside(Vec<Arc<dyn Any + Send + Sync>>);

impl Aside {
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| value.downcast_ref())
    }

    pub fn get_mut<T: Any + Clone + Default + Send + Sync>(&mut self) -> &mut T {
        let index = self.0.iter().position(|value| value.is::<T>()).unwrap_or_else(|| {
            self.0.push(Arc::new(T::default()));
            self.0.len() - 1
        });
        let value = &mut self.0[index];
        if Arc::strong_count(value) > 1 {
            *value = Arc::new(value.downcast_ref::<T>().cloned().unwrap_or_default());
        }
        Arc::get_mut(value)
            .and_then(|value| value.downcast_mut())
            .expect("it is of this type, and is not shared")
    }
}
