package repair

import "slices"

// StronglyConnected returns the cycles of a graph, and each other node alone. A
// component comes after those that it reaches, and otherwise in the order of the
// nodes. This is Tarjan's algorithm, with an explicit stack.
func StronglyConnected(n int, appendSuccessors func(list []int, node int) []int) [][]int {
	type visit struct {
		node, height int
		first, next  int // of its successors, which are the last in the list while it is the last visit
	}
	const unseen = 0
	done := n + 1
	low := make([]int, n) // one more than the lowest height on the stack that a node reaches
	components, members := make([][]int, 0, n), make([]int, 0, n)
	var stack, successors []int
	var path []visit
	enter := func(node int) {
		path, stack = append(path, visit{node, len(stack), len(successors), len(successors)}), append(stack, node)
		successors, low[node] = appendSuccessors(successors, node), len(stack)
	}
	for root := range n {
		if low[root] == unseen {
			enter(root)
		}
		for len(path) > 0 {
			v := &path[len(path)-1]
			switch more := v.next < len(successors); {
			case more && low[successors[v.next]] == unseen:
				enter(successors[v.next])
			case more:
				low[v.node], v.next = min(low[v.node], low[successors[v.next]]), v.next+1
			default:
				if path, successors = path[:len(path)-1], successors[:v.first]; low[v.node] == v.height+1 {
					first := len(members)
					members, stack = append(members, stack[v.height:]...), stack[:v.height]
					components = append(components, slices.Clip(members[first:]))
					for _, node := range members[first:] {
						low[node] = done
					}
				}
			}
		}
	}
	return components
}
