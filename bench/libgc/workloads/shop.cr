# A shop's order service: fibers take requests as JSON, update the customers and render replies.

require "json"

CUSTOMERS = 70_000
REQUESTS  = 180_000
WORKERS   = 16
HISTORY   = 4

class Line
  include JSON::Serializable
  getter product : String
  getter quantity : Int32
  getter cents : Int32

  def initialize(@product, @quantity, @cents)
  end
end

class Order
  include JSON::Serializable
  getter customer : String
  getter lines : Array(Line)

  def initialize(@customer, @lines)
  end

  def total
    lines.sum { |line| line.quantity * line.cents }
  end
end

class Customer
  getter orders = Deque(Order).new

  def initialize(@name : String, @address : String)
  end

  def place(order)
    orders << order
    orders.shift if orders.size > HISTORY
  end

  def statement
    products = orders.flat_map(&.lines).map(&.product).sort!.first(3)
    {name: @name, address: @address, spent: orders.sum(&.total), products: products}.to_json
  end
end

def random_order(random, customer)
  lines = Array.new(random.rand(1..5)) do
    Line.new("product-#{random.rand(5000)}", random.rand(1..9), random.rand(100..9999))
  end
  Order.new(customer, lines)
end

random = Random.new(1)
customers = {} of String => Customer
CUSTOMERS.times do |number|
  name = "customer-#{number}"
  customer = customers[name] = Customer.new(name, "#{random.rand(200)} Street #{number % 977}")
  HISTORY.times { customer.place(random_order(random, name)) }
end

# A customer's requests all go to one worker, so replies do not depend on the fibers' schedule.
queues = Array.new(WORKERS) { Channel(String).new(32) }
sums = Channel(Int64).new
queues.each do |queue|
  spawn do
    sum = 0_i64
    while request = queue.receive?
      order = Order.from_json(request)
      customer = customers[order.customer]
      customer.place(order)
      sum += customer.statement.each_byte.sum(0_i64)
    end
    sums.send(sum)
  end
end

REQUESTS.times do
  number = random.rand(CUSTOMERS)
  queues[number % WORKERS].send(random_order(random, "customer-#{number}").to_json)
end
queues.each(&.close)
puts "replies #{Array.new(WORKERS) { sums.receive }.sum}"
puts "spent #{customers.each_value.sum(&.orders.sum(0_i64, &.total))}"
