# Trains a small network with PyTorch for each learning rate and batch size, three times each.
# It makes up its data, so it needs only an environment with torch. Put your own program in its place.
name: gpu-training
script: |
  python3 - {lr} {batch_size} {repeat} <<'PROGRAM'
  import sys
  import torch

  lr, batch_size, seed = float(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
  device = "cuda" if torch.cuda.is_available() else "cpu"
  print("training on", device)
  torch.manual_seed(0)
  inputs = torch.randn(20000, 64, device=device)
  labels = (torch.tanh(inputs @ torch.randn(64, 32, device=device) / 8) @ torch.randn(32, 10, device=device)).argmax(1)

  torch.manual_seed(seed)
  model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10)).to(device)
  optimizer = torch.optim.Adam(model.parameters(), lr=lr)
  for epoch in range(1, 31):
      for batch in torch.randperm(16000, device=device).split(batch_size):
          optimizer.zero_grad()
          torch.nn.functional.cross_entropy(model(inputs[batch]), labels[batch]).backward()
          optimizer.step()
      with torch.no_grad():
          scores = model(inputs[16000:])
          loss = torch.nn.functional.cross_entropy(scores, labels[16000:]).item()
          accuracy = (scores.argmax(1) == labels[16000:]).float().mean().item()
      print("epoch=%d loss=%.4f accuracy=%.4f" % (epoch, loss, accuracy), flush=True)
  torch.save(model.state_dict(), "model.pt")
  PROGRAM
parameters:
  lr: { from: 1e-4, to: 1e-1, factor: 10 }
  batch_size: [64, 256, 1024]
repeats: 3
resources: { gpus: 1, cpus: 2, memory: 4G, time: '00:15:00' }
maxConcurrent: 8
results: { format: keyvalue }
