;; A list of shapes, and their total area.
;; Hover a field, or click a "Preview" above a line.
(module
  (type $colour (struct (field $rgb i32)))
  (type $shape (sub (struct (field $area f64))))
  (type $circle (sub $shape (struct
    (field $area f64)
    (field $radius f64))))

  (type $node (struct
    (field $item (ref null $shape)) ;; only circles, so far
    (field $fill (ref null $colour))
    (field $next (mut (ref null $node)))))

  (global $head (mut (ref null $node)) (ref.null $node))

  (func $add (export "add") (param $radius f64)
    (global.set $head
      (struct.new $node
        (struct.new $circle
          (f64.mul (f64.const 3.14159) (f64.mul (local.get $radius) (local.get $radius)))
          (local.get $radius))
        (ref.null none)
        (global.get $head))))

  (func $total (export "total") (result f64)
    (local $at (ref null $node)) (local $sum f64)
    (local.set $at (global.get $head))
    (block $done
      (loop $visit
        (br_if $done (ref.is_null (local.get $at)))
        (local.set $sum
          (f64.add
            (local.get $sum)
            (struct.get $shape $area (struct.get $node $item (local.get $at)))))
        (local.set $at (struct.get $node $next (local.get $at)))
        (br $visit)))
    (local.get $sum)))
