;; A list of circles, and their total area.
;; Hover a field to see what its type can be refined to, and why.
(module
  (type $shape (sub (struct)))
  (type $circle (sub $shape (struct (field $radius f64))))

  (type $node (struct
    (field $item (ref null $shape)) ;; only circles, so far
    (field $next anyref)))          ;; another node, or null

  (global $head (mut (ref null $node)) (ref.null $node))

  (func (export "add") (param $radius f64)
    (global.set $head
      (struct.new $node
        (struct.new $circle (local.get $radius))
        (global.get $head))))

  (func (export "area") (result f64)
    (local $at (ref null $node)) (local $radius f64) (local $sum f64)
    (local.set $at (global.get $head))
    (block $done
      (loop $visit
        (br_if $done (ref.is_null (local.get $at)))
        (local.set $radius
          (struct.get $circle $radius
            (ref.cast (ref $circle) (struct.get $node $item (local.get $at)))))
        (local.set $sum
          (f64.add (local.get $sum) (f64.mul (local.get $radius) (local.get $radius))))
        (local.set $at (ref.cast (ref null $node) (struct.get $node $next (local.get $at))))
        (br $visit)))
    (f64.mul (local.get $sum) (f64.const 3.141592653589793))))
