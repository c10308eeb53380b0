//! Reordering and replacing components, and going between two dimensions and three. All of it is exact.

use crate::{Fx, Vec2, Vec3};

impl Vec2 {
    /// The vector (x, y, `z`).
    pub const fn extend(self, z: Fx) -> Vec3 {
        Vec3::new(self.x, self.y, z)
    }

    /// The vector (x, `height`, y), which puts a place on a map back into the world. It undoes [`Vec3::xz`].
    pub const fn extend_y(self, height: Fx) -> Vec3 {
        Vec3::new(self.x, height, self.y)
    }

    /// The vector (y, x).
    pub const fn yx(self) -> Vec2 {
        Vec2::new(self.y, self.x)
    }

    /// The vector with another x.
    pub const fn with_x(self, x: Fx) -> Vec2 {
        Vec2 { x, ..self }
    }

    /// The vector with another y.
    pub const fn with_y(self, y: Fx) -> Vec2 {
        Vec2 { y, ..self }
    }
}

impl Vec3 {
    /// The vector without its z.
    pub const fn truncate(self) -> Vec2 {
        self.xy()
    }

    /// The vector (x, y).
    pub const fn xy(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }

    /// The vector (x, z).
    pub const fn xz(self) -> Vec2 {
        Vec2::new(self.x, self.z)
    }

    /// The vector (y, x).
    pub const fn yx(self) -> Vec2 {
        Vec2::new(self.y, self.x)
    }

    /// The vector (y, z).
    pub const fn yz(self) -> Vec2 {
        Vec2::new(self.y, self.z)
    }

    /// The vector (z, x).
    pub const fn zx(self) -> Vec2 {
        Vec2::new(self.z, self.x)
    }

    /// The vector (z, y).
    pub const fn zy(self) -> Vec2 {
        Vec2::new(self.z, self.y)
    }

    /// The vector (x, z, y).
    pub const fn xzy(self) -> Vec3 {
        Vec3::new(self.x, self.z, self.y)
    }

    /// The vector (y, x, z).
    pub const fn yxz(self) -> Vec3 {
        Vec3::new(self.y, self.x, self.z)
    }

    /// The vector (y, z, x).
    pub const fn yzx(self) -> Vec3 {
        Vec3::new(self.y, self.z, self.x)
    }

    /// The vector (z, x, y).
    pub const fn zxy(self) -> Vec3 {
        Vec3::new(self.z, self.x, self.y)
    }

    /// The vector (z, y, x).
    pub const fn zyx(self) -> Vec3 {
        Vec3::new(self.z, self.y, self.x)
    }

    /// The vector with another x.
    pub const fn with_x(self, x: Fx) -> Vec3 {
        Vec3 { x, ..self }
    }

    /// The vector with another y.
    pub const fn with_y(self, y: Fx) -> Vec3 {
        Vec3 { y, ..self }
    }

    /// The vector with another z.
    pub const fn with_z(self, z: Fx) -> Vec3 {
        Vec3 { z, ..self }
    }

    /// The vector with another x and y.
    pub const fn with_xy(self, pair: Vec2) -> Vec3 {
        Vec3 { x: pair.x, y: pair.y, ..self }
    }

    /// The vector with another x and z.
    pub const fn with_xz(self, pair: Vec2) -> Vec3 {
        Vec3 { x: pair.x, z: pair.y, ..self }
    }

    /// The vector with another y and z.
    pub const fn with_yz(self, pair: Vec2) -> Vec3 {
        Vec3 { y: pair.x, z: pair.y, ..self }
    }
}

impl From<(Fx, Fx)> for Vec2 {
    fn from((x, y): (Fx, Fx)) -> Vec2 {
        Vec2::new(x, y)
    }
}

impl From<Vec2> for (Fx, Fx) {
    fn from(vector: Vec2) -> (Fx, Fx) {
        (vector.x, vector.y)
    }
}

impl From<Vec2> for [Fx; 2] {
    fn from(vector: Vec2) -> [Fx; 2] {
        vector.to_array()
    }
}

impl From<(Fx, Fx, Fx)> for Vec3 {
    fn from((x, y, z): (Fx, Fx, Fx)) -> Vec3 {
        Vec3::new(x, y, z)
    }
}

impl From<(Vec2, Fx)> for Vec3 {
    fn from((pair, z): (Vec2, Fx)) -> Vec3 {
        pair.extend(z)
    }
}

impl From<Vec3> for (Fx, Fx, Fx) {
    fn from(vector: Vec3) -> (Fx, Fx, Fx) {
        (vector.x, vector.y, vector.z)
    }
}

impl From<Vec3> for [Fx; 3] {
    fn from(vector: Vec3) -> [Fx; 3] {
        vector.to_array()
    }
}
