(module $m
  (rec (type $s (sub (struct (field $a (mut anyref)) (field i8 f32))))
    (type (sub $s (struct (field (mut anyref) i8 f32)))))
  (type $v (array (mut i32))) (type $t (func (param $p i32)))
  (import "é😀" "f" (func $"a b" (type $t)))
  ;; Doc.
  (func $f (export "f") (type $t) (local $x (ref null $s))
    (struct.set $s $a (local.get $x) (array.new $v (i32.const 0x1) (local.get 0)))
    (drop (block $b (result anyref)
      (br_on_cast $b anyref (ref $s) (struct.get 0 0 (local.get 1)))))
    (if (local.get 0) (then (call_ref $t (i32.const 1) (ref.func $f))) (else (br 1)))))
