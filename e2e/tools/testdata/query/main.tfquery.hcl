provider "fake" {
  alias = "other"
}

list "fake_disk" "all" {
  provider = fake
}

list "fake_key" "each" {
  provider = fake
  for_each = local.names
  config {
    name = each.key
  }
}

list "fake_disk" "first" {
  provider         = fake.other
  include_resource = true
  limit            = 1
  config {
    name = "web"
  }
}

list "fake_disk" "like" {
  provider = fake
  count    = length(list.fake_disk.first.data)
  config {
    value = list.fake_disk.first.data[count.index].state.value
  }
}
