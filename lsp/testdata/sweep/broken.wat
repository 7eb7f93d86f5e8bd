(type $s (struct (field $a (ref
(func (param $x i3) (local $y) (struct.get $s $a) end $l (else)))) br 0
(@profile poppy)
(func (i32.const 1) (drop (pop i32) (oops "
(elem (offset (ref.func
