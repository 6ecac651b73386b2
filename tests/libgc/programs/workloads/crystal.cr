# Crystal's fibers, weak references, finalizers and fork, and its threads if it is built with
# -Dpreview_mt. A conservative collector may keep any one dead object, so this prints only that live
# ones stay and that most dead ones go.

require "weak_ref"

SCALE = ENV["WORKLOAD_SCALE"].to_i

class Node
  property! left : Node, right : Node
  @text : String

  def initialize(depth : Int32, n : Int32)
    @text = n.to_s
    # A slice points into the middle of its buffer, and nothing points to the start.
    @numbers = Slice(Int32).new(8) { |i| n + i } + 5
    return if depth == 0
    @left = Node.new(depth - 1, n + 1)
    @right = Node.new(depth - 1, n + 2)
  end

  def weight : Int64
    @text.to_i64 + @numbers.sum + (@left.try(&.weight) || 0) + (@right.try(&.weight) || 0)
  end
end

class Resource
  COUNT     = 200 + 50 * SCALE
  FINALIZED = Array.new(COUNT, :no)

  getter number : Int32
  # Finalizers are registered to disregard an object's pointers to itself.
  @itself : Resource?
  @text : String

  def initialize(@number)
    @text = number.to_s
    @itself = self
  end

  # It may run in any thread, so each writes to a slot of its own.
  def finalize
    FINALIZED[number] = @text.to_i? == number ? :whole : :damaged
  end
end

# Swapping branches hides an old object behind one that may have been marked already.
def churn(seed)
  forest = Array.new(31) { |n| Node.new(3, seed + n) }
  (200 * SCALE).times.sum(0_i64) do |i|
    to, from = forest[i % 31], forest[i * 7 % 31]
    to.left, from.right = from.right, Node.new(2, i + seed)
    Fiber.yield if i % 64 == 0
    to.weight
  end
end

# A sleeping fiber's stack is all that holds these nodes.
def recurse(depth, gate) : Int64
  held = Node.new(1, depth)
  (depth == 0 ? gate.receive.weight : recurse(depth - 1, gate)) + held.weight
end

def in_fibers(count, &work : Int32 -> Int64)
  results = Channel(Int64).new(count)
  count.times { |n| spawn { results.send(work.call(n)) } }
  ->{ Array.new(count) { results.receive }.sum }
end

def check_weakness
  kept = [] of Resource
  references = Array.new(Resource::FINALIZED.size) do |n|
    resource = Resource.new(n)
    kept << resource if n % 10 == 0
    WeakRef.new(resource)
  end
  most_are_gone = ->do
    {references.count(&.value), Resource::FINALIZED.count(:no)}.max < Resource::COUNT // 2
  end
  200.times do
    break if most_are_gone.call
    GC.collect
    sleep 10.milliseconds
  end
  puts "most dead objects are gone: #{most_are_gone.call}"
  puts "damaged before their finalizer: #{Resource::FINALIZED.count(:damaged)}"
  puts "live objects finalized: #{kept.count { |r| Resource::FINALIZED[r.number] != :no }}"
  puts "live references stay: #{kept.all? { |r| references[r.number].value.same?(r) }}"
end

gate = Channel(Node).new
sleepers = in_fibers(20) { |n| recurse(10 + n, gate) }
puts "fibers: #{in_fibers(6) { |seed| churn(seed) }.call}"
20.times { |n| gate.send(Node.new(2, n)) }
puts "sleepers: #{sleepers.call}"

{% unless flag?(:preview_mt) %}
  inherited = Node.new(8, 1)
  STDOUT.flush
  child = Process.fork do
    sum = churn(5)
    GC.collect
    puts "child: #{sum} #{inherited.weight}"
    STDOUT.flush
  end
  puts "parent: #{churn(6)} #{inherited.weight} #{child.wait.success?}"
{% end %}
puts "command: #{`echo forked`.chomp} #{churn(7)}"
check_weakness
