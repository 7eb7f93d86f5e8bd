package repair

import "slices"

// StronglyConnected returns the cycles of a graph, and each other node alone. A
// component comes after those that it reaches, and otherwise in the order of the
// nodes. This is Tarjan's algorithm, with an explicit stack.
func StronglyConnected(n int, successors func(node int) []int) (components [][]int) {
	type visit struct {
		node, height int
		rest         []int
	}
	const unseen = 0
	done := n + 1
	low := make([]int, n) // one more than the lowest height on the stack that a node reaches
	var stack []int
	var path []visit
	enter := func(node int) {
		path, stack = append(path, visit{node, len(stack), successors(node)}), append(stack, node)
		low[node] = len(stack)
	}
	for root := range n {
		if low[root] == unseen {
			enter(root)
		}
		for len(path) > 0 {
			v := &path[len(path)-1]
			switch {
			case len(v.rest) > 0 && low[v.rest[0]] == unseen:
				enter(v.rest[0])
			case len(v.rest) > 0:
				low[v.node], v.rest = min(low[v.node], low[v.rest[0]]), v.rest[1:]
			default:
				if path = path[:len(path)-1]; low[v.node] == v.height+1 {
					components, stack = append(components, slices.Clone(stack[v.height:])), stack[:v.height]
					for _, node := range components[len(components)-1] {
						low[node] = done
					}
				}
			}
		}
	}
	return components
}
