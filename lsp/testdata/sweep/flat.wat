(table $t funcref (elem $f))
(memory (data "a")) (tag $e (param i32))
(global $g (mut f64) (f64.const 1.5))
(elem $p (table $t) (i32.const 0) funcref (ref.func 0))
(func $f (param i32) (result i32) (; c ;)
  block $a loop $b
    local.get 0 br_table $a 0 $b
  end $b end
  try_table (catch_all 0) i32.const 1 i32.load offset=4 throw $e end
  local.get 0 if (result i32) i32.const 0 else
  i32.const 2 i32.const 0 call_indirect (param i32) (result i32) end)
(export "g" (global 0)) (start 0)
