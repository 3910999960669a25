crds/widgets.shop.example.com: [shop/drawer, read from values]
