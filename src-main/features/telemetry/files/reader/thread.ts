// The program of a thread that reads one part of a file.
import { parentPort, workerData } from 'node:worker_threads';
import { readPart, type Part } from './part-reader';

parentPort?.postMessage(readPart(workerData as Part, (progress) => parentPort?.postMessage(progress)));
