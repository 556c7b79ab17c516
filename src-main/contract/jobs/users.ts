import { z } from 'zod';
import { isNot } from '../common';
import { USER_NAME } from './jobs';

export const userName = z.string().regex(USER_NAME, isNot('a user name'));
export const whose = z.union([z.literal('all'), z.array(userName).min(1)]);
