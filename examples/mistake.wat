;; One mistake: the factor is an i32, and f64.mul needs an f64.
(module
  (func (export "scale") (param $size f64) (param $factor i32) (result f64)
    (f64.mul (local.get $size) (local.get $factor))))
